//! `--on slurm`. The tests that need a cluster run under `.ci/with-slurm`, which starts a private
//! one.

use std::process::Command;
use std::thread::sleep;
use std::time::Duration;
use std::{env, fs};

use crate::sandbox::{Finished, Sandbox, TINY, assert_has};

/// Slurm would read `%j` and the backslash as parts of a pattern, and a shell the rest.
const AWKWARD_FOLDERS: [&str; 2] = ["it's 100%j $HOME", r"back\slash %j"];

/// These tests hold and cancel jobs, so they must not reach a cluster that people use.
fn assert_private_cluster() {
    let private = env::var_os("GENBOOST_TEST_SLURM").is_some();
    assert!(private, "run this under .ci/with-slurm");
}

fn slurm(program: &str, arguments: &str) -> String {
    let output = Command::new(program)
        .args(arguments.split_whitespace())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn submit(sandbox: &Sandbox, out: &str, flags: &str) -> Finished {
    let mut command = sandbox.command(&format!(
        "--experiment experiment.toml --table 1,5 --on slurm {flags}"
    ));
    for name in ["PATH", "SLURM_CONF"] {
        command.env(name, env::var_os(name).unwrap());
    }
    Finished::of(command.args(["--out", out]))
}

/// The ids of the jobs that a command says it submitted.
fn job_ids(finished: &Finished) -> Vec<&str> {
    assert_eq!(finished.code, Some(0), "{}", finished.stderr);
    let jobs = finished
        .stderr
        .lines()
        .filter_map(|line| line.strip_prefix("Submitted job "));
    jobs.map(|rest| rest.split_once(':').unwrap().0).collect()
}

fn wait_for(jobs: &[&str]) {
    for _ in 0..1200 {
        let queue = slurm("squeue", "--noheader --format=%F");
        if !queue.lines().any(|job| jobs.contains(&job)) {
            return;
        }
        sleep(Duration::from_millis(500));
    }
    panic!("the jobs did not end:\n{}", slurm("squeue", ""));
}

#[test]
#[ignore = "needs the Slurm cluster of .ci/with-slurm"]
fn with_a_job_cancelled_and_the_command_repeated_the_tables_equal_those_of_a_local_run() {
    assert_private_cluster();
    let experiment = TINY.replace("width = 8", "width = [8, 12]\nseeds = 2");
    let (sandbox, out) = (Sandbox::with_experiment(&experiment), AWKWARD_FOLDERS[0]);
    let first = submit(&sandbox, out, "--sbatch=--hold");
    let jobs = job_ids(&first);
    // Four searches and four final fits, in arrays of at most three, then the tables.
    assert_eq!(jobs.len(), 2 + 2 + 1);
    let while_queued = submit(&sandbox, out, "");
    assert!(job_ids(&while_queued).is_empty());
    assert_has(&while_queued.stderr, "8 runs are in the queue");

    slurm("scancel", &format!("{}_1", jobs[0]));
    slurm("scontrol", &format!("release {}", jobs.join(",")));
    wait_for(&jobs);
    assert_has(
        &sandbox.read(&format!("{out}/tables.md")),
        "Not run: std on sim1.",
    );

    let second = submit(&sandbox, out, "");
    assert_has(&second.stderr, ": 1 search runs.");
    assert_has(&second.stderr, ": 2 final runs.");
    wait_for(&job_ids(&second));

    sandbox.experiment("--table 1,5 --threads 1");
    for file in ["tables.md", "tables.tex", "report.html"] {
        assert_eq!(
            sandbox.read(&format!("{out}/{file}")),
            sandbox.read(&format!("out/{file}"))
        );
    }
    let third = submit(&sandbox, out, "");
    assert!(job_ids(&third).is_empty());
    assert_has(&third.stdout, "Table 1");
}

#[test]
#[ignore = "needs the Slurm cluster of .ci/with-slurm"]
fn jobs_get_the_resources_that_were_asked_for() {
    assert_private_cluster();
    let (sandbox, out) = (Sandbox::with_experiment(TINY), AWKWARD_FOLDERS[1]);
    let flags =
        "--method std --partition long --time 30 --memory 1GiB --gpus 1 --threads 2 --jobs 1";
    let finished = submit(&sandbox, out, &format!("{flags} --sbatch=--hold"));
    let jobs = job_ids(&finished);
    let last_fit = slurm("scontrol", &format!("show job {}", jobs[1]));
    for expected in [
        "Partition=long",
        "TimeLimit=00:30:00",
        "MinMemoryNode=1G",
        "gpu:1",
        "CPUs/Task=2",
        "ArrayTaskThrottle=1",
        &format!("Dependency=afterany:{}", jobs[0]),
    ] {
        assert_has(&last_fit, expected);
    }
    slurm("scontrol", &format!("release {}", jobs.join(",")));
    wait_for(&jobs);
    let files = fs::read_dir(sandbox.path(&format!("{out}/scratch/slurm"))).unwrap();
    let logs = files.map(|file| file.unwrap().path());
    assert_eq!(
        logs.filter(|path| path.extension().unwrap() == "log")
            .count(),
        3
    );
    assert_has(
        &sandbox.read(&format!("{out}/tables.csv")),
        "records/sim1_std_final",
    );

    let refused = submit(&sandbox, out, "--partition absent");
    assert_eq!(refused.code, Some(2));
    assert_has(&refused.stderr, "invalid partition");
}

#[test]
fn without_slurm_the_missing_command_is_named() {
    let sandbox = Sandbox::with_experiment(TINY);
    let mut command = sandbox.command("--experiment experiment.toml --table 1 --on slurm");
    let finished = Finished::of(command.env("PATH", sandbox.path("nothing")));
    assert_eq!(finished.code, Some(2));
    assert_has(&finished.stderr, "cannot start squeue");
}
