"""The paper's algorithms, on arrays of numbers."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags, TransformerTags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from . import _labels, _native
from ._messages import count, listener, to_json
from ._resources import Seed, seed, threads
from ._results import Certificate, Path, certificate
from ._rows import floats, vector

if TYPE_CHECKING:
    from typing_extensions import Self

Variant = str | dict[str, Any]


@dataclass(kw_only=True, eq=False, repr=False)
class Booster(BaseEstimator):
    """One network, boosted a block at a time as in *Generalized Boosting*.

    It takes finite numbers as they are, so scale them first. The defaults are the paper's, and None
    stands for the library's own. A choice with parameters is a dict, as in
    `loss={"huber": {"delta": 1}}`.

    Parameters
    ----------
    method : str
        What each new block reads: "additive", "std", "dense", "dense-sum", "dense-concat", "cmplx",
        "hybrid", "reweighted" or "end-to-end".
    update : "exact" or "gradient"
        Algorithm 2 or Algorithm 3.
    loss : "cross-entropy", "exponential", "squared" or a dict for "huber"
        The last two predict numbers, which should be of about unit size.
    rounds, width, growth : int
        The blocks, the first one's width, and what "cmplx" and "hybrid" add to that each round.
    block : "dense" or "conv"
        Convolutions take `X` as images by height, width and channel.
    step, optimizer, schedule : str or dict
        Such as `{"constant": 1}`, `{"adamw": {"beta1": 0.9, "beta2": 0.999}}` and "constant".
    min_edge : float
        Algorithm 4: stop after a round whose gain is no higher.

    The others are the library's settings of the same name.

    Attributes
    ----------
    history_ : list of dict
        Each round's accuracy and loss on the training and validation rows, and its edge.
    best_round_ : int
        The round that predicts: the best on the validation rows, or without any the last.
    """

    method: str = "dense"
    update: str = "exact"
    loss: Variant = "cross-entropy"
    rounds: int = 10
    width: int = 256
    growth: int | None = None
    widths: Sequence[int] | None = None
    layers: Sequence[int] | None = None
    whiten: bool = False
    block: str = "dense"
    pool: bool = False
    head_pool: int = 8
    head_squares: Sequence[int] | None = None
    head_widths: Sequence[int] | None = None
    activation: str = "relu"
    step: Variant = "paper"
    first_block: str = "trained"
    min_edge: float | None = None
    epochs: int = 30
    epochs_by_round: Sequence[int] | None = None
    batch_size: int = 64
    optimizer: Variant | None = None
    learning_rate: float = 0.01
    learning_rates: Sequence[float] | None = None
    schedule: Variant | None = None
    weight_decay: float = 1e-4
    label_smoothing: float = 0.0
    dropout: float = 0.0
    input_dropout: float = 0.0
    shift: int = 0
    flip: bool = False
    carry_head: bool = False
    normalize: bool = False
    guarantee: dict[str, float] | None = None
    n_jobs: int | None = None
    random_state: Seed = 0
    verbose: int = False

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, X_val: Any = None, y_val: Any = None
    ) -> "Self":
        """Trains every round. `X_val` and `y_val` are scored after each, and choose the best."""
        if y is None or (X_val is None) != (y_val is None):
            raise ValueError("X requires y to be passed, and X_val requires y_val")
        for outdated in ("_network", "classes_"):
            self.__dict__.pop(outdated, None)
        notes: dict[str, Any] = {"is_vector": np.ndim(y) == 1}
        if not self._has_numbers():
            self.classes_ = _labels.encode(vector("y", y, len(y)))[0]
            notes["labels"] = _labels.stored(self.classes_)
        self._image = image = _image_shape(X)
        rows = self._given(X, y, sample_weight, reset=True)
        notes["names"] = getattr(self, "feature_names_in_", None)
        validation = None if X_val is None else self._given(X_val, y_val)
        settings, tell = to_json(self._settings()), listener(self.verbose)
        self._adopt(
            _native.boost(settings, rows, validation, image, to_json(notes), self._threads(), tell)
        )
        return self

    def decision_function(self, X: Any, round: int | None = None) -> NDArray[np.float32]:
        """The scores after `round`, or the best one. Two classes have one: the second's lead."""
        scores = self._scores(X, round)
        is_binary = len(getattr(self, "classes_", ())) == 2
        return scores[:, 1] - scores[:, 0] if is_binary else scores

    def predict(self, X: Any, round: int | None = None) -> NDArray[Any]:
        """Each row's label or numbers after `round`, or the best one."""
        scores = self._scores(X, round)
        if hasattr(self, "classes_"):
            return np.take(self.classes_, scores.argmax(axis=1))
        return scores[:, 0] if self._is_vector else scores

    def predict_proba(self, X: Any, round: int | None = None) -> NDArray[np.float32]:
        """The softmax of the scores. Only the cross-entropy trains it to be a probability."""
        scores = self._scores(X, round)
        if not hasattr(self, "classes_"):
            raise ValueError("the model predicts numbers, so there are no probabilities")
        return np.asarray(softmax(scores, axis=1))

    def transform(self, X: Any, round: int | None = None) -> NDArray[np.float32]:
        """The features φ_t(x) after `round`, or the best one."""
        wanted = self._round(round)
        return self._network.embed(self._floats(X), wanted, self._threads())

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy, or for numbers R²."""
        metric = accuracy_score if hasattr(self, "classes_") else r2_score
        return float(metric(y, self.predict(X), sample_weight=sample_weight))

    def certify(self, X: Any, y: Any, *, delta: float = 0.05, candidates: int = 1) -> Certificate:
        """Every bound on the error that holds for rows that the fit never saw. Nothing checks that.

        If they were the validation rows, give the number of rounds as `candidates`.
        """
        check_is_fitted(self)
        rows, among = self._given(X, y), count("candidates", candidates)
        return certificate(*self._network.certify(rows, delta, among, self._threads()))

    def save(self, path: Path) -> None:
        """Writes the network with all its rounds, as the Rust library does."""
        check_is_fitted(self)
        self._network.save(os.fspath(path))
        if hasattr(self, "classes_"):
            _labels.warn_if_changed(self.classes_)

    @classmethod
    def load(cls, path: Path) -> "Self":
        """Reads such a file. Without labels of its own, its classes are 0, 1 and so on."""
        network = _native.Network.load(os.fspath(path))
        found = json.loads(network.layout())
        settings, notes = found["settings"], json.loads(found["annotation"] or "{}")
        booster = cls(random_state=settings.pop("seed"), **settings)
        booster._image = None
        if "labels" in notes:
            booster.classes_ = _labels.restored(notes["labels"])
        elif not booster._has_numbers():
            booster.classes_ = np.arange(found["outputs"])
        if notes.get("names"):
            booster.feature_names_in_ = np.array(notes["names"], dtype=object)
        booster._adopt(network)
        return booster

    def __sklearn_is_fitted__(self) -> bool:
        return "_network" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags = TransformerTags(preserves_dtype=["float32"])
        if self._has_numbers():
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        else:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags

    def _has_numbers(self) -> bool:
        return self.loss == "squared" or isinstance(self.loss, dict)

    def _settings(self) -> dict[str, Any]:
        given = {name: value for name, value in self.get_params().items() if value is not None}
        for own in ("n_jobs", "random_state", "verbose"):
            given.pop(own, None)
        return given | {"seed": seed(self.random_state)}

    def _threads(self) -> int | None:
        return threads(self.n_jobs)

    def _adopt(self, network: _native.Network) -> None:
        found = json.loads(network.layout())
        self._network, self.n_features_in_ = network, found["inputs"]
        self.history_: list[dict[str, Any]] = found["rounds"]
        if found["settings"]["block"] == "conv":
            self._image = tuple(found["shape"][side] for side in ("height", "width", "channels"))
        self.best_round_: int = found["best_round"]
        self._is_vector = json.loads(found["annotation"] or "{}").get("is_vector", False)

    def _round(self, round: int | None) -> int:
        check_is_fitted(self)
        return self.best_round_ if round is None else count("round", round)

    def _scores(self, X: Any, round: int | None) -> NDArray[np.float32]:
        wanted = self._round(round)
        return self._network.scores(self._floats(X), wanted, self._threads())

    def _floats(self, X: Any, reset: bool = False) -> NDArray[np.float32]:
        if image := _image_shape(X):
            if self._image not in (None, image):
                raise ValueError(f"the images must have the shape {self._image}, not {image}")
            X = np.reshape(X, (len(X), -1))
        return np.require(validate_data(self, X, reset=reset, dtype=np.float32), None, ["C", "A"])

    def _given(self, X: Any, y: Any, weights: Any = None, reset: bool = False) -> Any:
        rows = self._floats(X, reset)
        if weights is not None:
            weights = floats("sample_weight", weights, len(rows)).astype(np.float32)
        if not hasattr(self, "classes_"):
            numbers = check_array(y, ensure_2d=False, dtype=np.float32, copy=True, input_name="y")
            return rows, numbers.reshape(len(numbers), -1), weights
        return (
            rows,
            (_labels.places(vector("y", y, len(rows)), self.classes_), len(self.classes_)),
            weights,
        )


def _image_shape(X: Any) -> tuple[int, ...] | None:
    """The height, the width and the channels, if its rows are images."""
    return (*np.shape(X)[1:], 1)[:3] if np.ndim(X) in (3, 4) else None
