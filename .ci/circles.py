#!/usr/bin/env python3
"""Prints the modules that import each other in a circle, and fails if there are any.

Usage: .ci/circles.py [ROOT...], where a root is a lib.rs or main.rs. By default, all of them.

Each file is a module. An import is a `use` or an inline path, and counts for the file that defines
the item. `mod x;` is none, and neither is a `pub use` of a name that the file does not use itself.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOTS = ["*/src/main.rs", "crates/*/src/lib.rs", "crates/*/src/**/main.rs"]
COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?\*/|\bb?r(#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""", re.DOTALL
)
# rustfmt closes a top-level module in the first column.
TEST_MODULE = re.compile(r"^#\[cfg\(test\)\]\nmod \w+(?:;| \{.*?^\})", re.DOTALL | re.MULTILINE)
MOD = re.compile(r"\bmod (\w+);")
USE = re.compile(r"(\bpub(?:\([^)]*\))? )?\buse ([^;]+);")
INLINE_PATH = re.compile(r"(?<![\w:])\w+(?:::\w+)+")


def leaves(tree: str) -> Iterator[tuple[str, list[str]]]:
    """The name and the path of each item in a `use` tree."""
    prefixes: list[list[str]] = [[]]
    for text, end in re.findall(r"([^{},]*)([{},]|$)", tree):
        text, _, alias = text.partition(" as ")
        path = prefixes[-1] + [word for word in re.findall(r"\w+|\*", text) if word != "self"]
        if end == "{":
            prefixes.append(path)
        elif text.strip():
            yield alias.strip() or path[-1], path
        if end == "}":
            prefixes.pop()


class Module:
    def __init__(self, file: Path, parent: "Module | None" = None) -> None:
        self.file, self.parent = file, parent
        self.root: Module = parent.root if parent else self
        code = TEST_MODULE.sub("", COMMENT_OR_LITERAL.sub("", file.read_text()))
        folder = file.with_suffix("") if parent and file.name != "mod.rs" else file.parent
        self.children: dict[str, Module] = {}
        for name in MOD.findall(code):
            flat = folder / f"{name}.rs"
            self.children[name] = Module(flat if flat.exists() else folder / name / "mod.rs", self)

        body = MOD.sub("", USE.sub("", code))
        self.paths = [path.split("::") for path in INLINE_PATH.findall(body)]
        self.names: dict[str, list[str]] = {}
        for public, tree in USE.findall(code):
            for name, path in leaves(tree):
                self.names[name] = path
                if not public or re.search(rf"(?<![\w.:]){re.escape(name)}\b(?!: )", body):
                    self.paths.append(path)

    def descendants(self) -> Iterator["Module"]:
        yield self
        for child in self.children.values():
            yield from child.descendants()

    def definer(self, path: list[str]) -> "Module":
        """The module that defines `path`. For another crate's item, the one that names it last."""
        name, *rest = path
        near = {"crate": self.root, "super": self.parent, "self": self, **self.children}
        if module := near.get(name):
            return module.definer(rest) if rest else module
        if name in self.names and self.names[name][0] != name:
            return self.definer(self.names[name] + rest)
        return self


def circles(root: Module) -> list[list[Module]]:
    """The shortest circle through each module that lies on one."""
    imports = {
        module: [other for other in map(module.definer, module.paths) if other is not module]
        for module in root.descendants()
    }
    found: dict[frozenset[Module], list[Module]] = {}
    for start in imports:
        routes, seen = [[start]], set()
        for route in routes:
            onward = imports[route[-1]]
            if start in onward:
                found.setdefault(frozenset(route), route + [start])
                break
            routes += [route + [other] for other in onward if other not in seen]
            seen.update(onward)
    return sorted(found.values(), key=len)


def main() -> int:
    workspace = Path(__file__).resolve().parent.parent
    every = sorted(root for pattern in ROOTS for root in workspace.glob(pattern))
    status = 0
    for root in [Path(argument).resolve() for argument in sys.argv[1:]] or every:
        for circle in circles(Module(root)):
            files = (str(module.file.relative_to(root.parent)) for module in circle)
            print(f"{Path(*root.parts[len(workspace.parts) : -1])}: {' -> '.join(files)}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
