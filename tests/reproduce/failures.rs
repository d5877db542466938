//! A run that fails or is killed harms only itself.

use crate::sandbox::{Sandbox, TINY, assert_has};

fn with_dense(setting: &str) -> Sandbox {
    Sandbox::with_experiment(&format!(
        "{TINY}\n[[settings]]\nmethods = [\"dense\"]\n{setting}"
    ))
}

#[test]
fn a_diverging_candidate_is_recorded_and_the_rest_compete() {
    let sandbox = with_dense("learning_rate = [1e30, 0.01]");
    let finished = sandbox.experiment("--method dense");
    assert_has(&finished.stderr, "sim1 dense search: diverged in round 1");
    let records = sandbox.records();
    assert_eq!(records.values().filter(|r| r["diverged"] == 1).count(), 1);
    let winner = &records[&sandbox.cell("sim1", "dense")["record"]];
    assert_eq!(winner["run"]["settings"]["learning_rate"], 0.01);
}

#[test]
fn a_cell_that_only_diverges_fails_alone_and_sets_the_exit_code() {
    let sandbox = with_dense("learning_rate = 1e30");
    let finished = sandbox.try_experiment("");
    assert_eq!(finished.code, Some(1));
    assert_has(&finished.stderr, "sim1 dense diverged");
    assert_eq!(
        sandbox.cell("sim1", "dense")["note"],
        "every candidate diverged"
    );
    assert_ne!(sandbox.cell("sim1", "std")["accuracy"], "");
}

#[test]
fn the_memory_is_divided_among_the_jobs_and_a_fit_that_needs_more_is_refused() {
    let sandbox = with_dense("width = 4096");
    let finished = sandbox.try_experiment("--memory 16MiB --jobs 2");
    assert_eq!(finished.code, Some(1));
    assert_has(&finished.stderr, "but may use 8 MiB");
    assert_eq!(
        sandbox.cell("sim1", "dense")["note"],
        "not run: a run failed"
    );
    assert_ne!(sandbox.cell("sim1", "std")["accuracy"], "");
}

#[test]
fn a_damaged_data_file_is_named_and_the_rest_runs() {
    let sandbox = Sandbox::with_experiment(&TINY.replace("[datasets]", "[datasets]\nletter = {}"));
    sandbox.write(
        "data/letter/letter-recognition.data",
        "<html>Not found</html>",
    );
    let finished = sandbox.try_experiment("--method std");
    assert_eq!(finished.code, Some(1));
    assert_has(&finished.stderr, "letter-recognition.data");
    assert_eq!(sandbox.cell("letter", "std")["accuracy"], "");
    assert_ne!(sandbox.cell("sim1", "std")["accuracy"], "");
}

#[cfg(target_os = "linux")]
mod kills {
    use std::process::{Child, Stdio};
    use std::thread::sleep;
    use std::time::Duration;

    use sysinfo::{Pid, ProcessStatus, ProcessesToUpdate, System};

    use super::*;

    /// The harness, killed when the test ends, however it ends.
    struct Harness(Child);

    impl Drop for Harness {
        fn drop(&mut self) {
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }

    fn wait_for<T>(what: &str, mut look: impl FnMut(&System) -> Option<T>) -> T {
        let mut system = System::new();
        for _ in 0..3000 {
            system.refresh_processes(ProcessesToUpdate::All, true);
            if let Some(found) = look(&system) {
                return found;
            }
            sleep(Duration::from_millis(100));
        }
        panic!("gave up waiting for {what}");
    }

    /// Starts a `dense` that never ends. Once `std` is done, returns the one worker left.
    fn start_endless(sandbox: &Sandbox) -> (Harness, Pid) {
        let mut command =
            sandbox.command("--experiment experiment.toml --out out --jobs 2 --table 1");
        let harness = Harness(
            command
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        );
        let parent = Some(Pid::from_u32(harness.0.id()));
        wait_for("the records of std", |_| {
            (sandbox.records().len() == 2).then_some(())
        });
        let worker = wait_for("a single worker", |system| {
            let processes = system.processes().values();
            let workers = processes.filter(|p| p.parent() == parent && p.thread_kind().is_none());
            let workers: Vec<_> = workers.map(|process| process.pid()).collect();
            (workers.len() == 1).then(|| workers[0])
        });
        (harness, worker)
    }

    #[test]
    fn workers_die_with_the_harness_and_finished_runs_stay() {
        let sandbox = with_dense("epochs = 100_000_000");
        let (harness, worker) = start_endless(&sandbox);
        drop(harness);
        wait_for("the worker to end", |system| {
            let ended = system
                .process(worker)
                .is_none_or(|p| p.status() == ProcessStatus::Zombie);
            ended.then_some(())
        });

        let before = sandbox.records();
        sandbox.experiment("--method std");
        assert_eq!(sandbox.records(), before);
        assert_ne!(sandbox.cell("sim1", "std")["accuracy"], "");
    }

    #[test]
    fn a_killed_worker_is_one_failed_run() {
        let sandbox = with_dense("epochs = 100_000_000");
        let (mut harness, worker) = start_endless(&sandbox);
        assert!(wait_for("the worker", |system| Some(
            system.process(worker)?.kill()
        )));

        assert_eq!(harness.0.wait().unwrap().code(), Some(1));
        assert_eq!(
            sandbox.cell("sim1", "dense")["note"],
            "not run: a run failed"
        );
        assert_ne!(sandbox.cell("sim1", "std")["accuracy"], "");
    }

    #[test]
    fn a_killed_run_resumes_at_its_last_round_and_ends_as_an_unbroken_one() {
        // Seconds of work, as a run leaves its first checkpoint after one.
        let long = TINY.replace("train_rows = 300", "train_rows = 20_000")
            + "[[settings]]\nmethods = [\"std\"]\nrounds = 30\nwidth = 128\nepochs = 12\n\
               step = { constant = 0.1 }\nfixed_rounds = true";
        let flags = "--method std --threads 1";
        let sandbox = Sandbox::with_experiment(&long);
        let checkpoints = || {
            let files = std::fs::read_dir(sandbox.path("out/scratch/checkpoints"));
            let paths = files.into_iter().flatten().map(|file| file.unwrap().path());
            paths
                .filter(|path| path.extension().is_some_and(|e| e == "safetensors"))
                .count()
        };
        let mut command =
            sandbox.command(&format!("--experiment experiment.toml --out out {flags}"));
        let harness = Harness(command.stderr(Stdio::null()).spawn().unwrap());
        wait_for("a checkpoint", |_| (checkpoints() > 0).then_some(()));
        drop(harness);

        assert_has(&sandbox.experiment(flags).stderr, "resumed after round");
        assert_eq!(checkpoints(), 0);
        assert_eq!(sandbox.read("out/scratch/.gitignore"), "*\n");
        let unbroken = Sandbox::with_experiment(&long);
        unbroken.experiment(flags);
        let scores = |sandbox: &Sandbox| sandbox.records().pop_first().unwrap().1["scores"].take();
        assert_eq!(scores(&sandbox), scores(&unbroken));
    }

    #[test]
    fn on_libtorch_a_killed_run_resumes_within_its_round() {
        let long = TINY.replace("train_rows = 300", "train_rows = 5000")
            + "[[settings]]\nmethods = ['end-to-end']\nrounds = 5\nwidth = 32\nepochs = 250";
        let flags = "--method end-to-end --engine torch --threads 1";
        let sandbox = Sandbox::with_experiment(&long);
        let snapshot = || {
            let files = std::fs::read_dir(sandbox.path("out/scratch/checkpoints")).ok()?;
            let mut paths = files.map(|file| file.unwrap().path());
            paths.find(|path| path.extension().is_some_and(|end| end == "round"))
        };
        let mut command = sandbox.command(&format!(
            "--experiment experiment.toml --out out --device cpu {flags}"
        ));
        let harness = Harness(command.stderr(Stdio::null()).spawn().unwrap());
        let path = wait_for("a snapshot", |_| snapshot());
        drop(harness);
        // The time in a snapshot reaches the record only if the run goes on from it.
        let mut archive = genboost_boost::Archive::load(&path).unwrap();
        archive.put("seconds", &1e6).unwrap();
        archive.save(&path).unwrap();

        sandbox.experiment(flags);
        assert_eq!(snapshot(), None);
        let unbroken = Sandbox::with_experiment(&long);
        unbroken.experiment(flags);
        let [resumed, unbroken] =
            [sandbox, unbroken].map(|one| one.records().pop_first().unwrap().1);
        assert_eq!(resumed["scores"], unbroken["scores"]);
        assert!(resumed["seconds"].as_f64() > Some(1e6));
    }
}
