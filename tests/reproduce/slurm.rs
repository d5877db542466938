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

fn command(sandbox: &Sandbox, out: &str, flags: &str) -> Command {
    let mut command = sandbox.command(&format!("--experiment experiment.toml --on slurm {flags}"));
    for name in ["PATH", "SLURM_CONF"] {
        command.env(name, env::var_os(name).unwrap());
    }
    command.args(["--out", out]);
    command
}

fn submit(sandbox: &Sandbox, out: &str, flags: &str) -> Finished {
    Finished::of(&mut command(sandbox, out, &format!("--table 1,5 {flags}")))
}

fn logs(sandbox: &Sandbox, out: &str) -> Vec<String> {
    let files = fs::read_dir(sandbox.path(&format!("{out}/scratch/slurm"))).unwrap();
    let paths = files.map(|file| file.unwrap().path());
    let logs = paths.filter(|path| path.extension().unwrap() == "log");
    logs.map(|path| fs::read_to_string(path).unwrap()).collect()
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
    let flags = "--method std --partition long --time 30 --memory 1GiB --threads 2 --jobs 1";
    let finished = submit(&sandbox, out, &format!("{flags} --sbatch=--hold"));
    let jobs = job_ids(&finished);
    let last_fit = slurm("scontrol", &format!("show job {}", jobs[1]));
    for expected in [
        "Partition=long",
        "TimeLimit=00:30:00",
        "MinMemoryNode=1G",
        "CPUs/Task=2",
        "ArrayTaskThrottle=1",
        &format!("Dependency=afterany:{}", jobs[0]),
    ] {
        assert_has(&last_fit, expected);
    }
    slurm("scontrol", &format!("release {}", jobs.join(",")));
    wait_for(&jobs);
    assert_eq!(logs(&sandbox, out).len(), 3);
    assert_has(
        &sandbox.read(&format!("{out}/tables.csv")),
        "records/sim1_std_final",
    );

    let refused = submit(&sandbox, out, "--partition absent");
    assert_eq!(refused.code, Some(2));
    assert_has(&refused.stderr, "invalid partition");
}

/// The cluster's one GPU is a name without a card behind it.
#[test]
#[ignore = "needs the Slurm cluster of .ci/with-slurm"]
fn only_networks_go_to_the_gpu_partition_and_there_they_never_take_the_cpu() {
    assert_private_cluster();
    let sandbox = Sandbox::with_experiment(&format!("{TINY}fixed_rounds = true"));
    let flags = "--method std --gpus 1 --sbatch=--hold";
    if genboost_models::require_cuda_build().is_err() {
        return assert_has(&submit(&sandbox, "out", flags).stderr, "CPU wheel");
    }
    for (out, named, partitions) in [
        ("a", "--partition long", ["long", "main"]),
        (
            "b",
            "--partition main --cpu-partition long",
            ["main", "long"],
        ),
    ] {
        let finished = submit(&sandbox, out, &format!("{flags} {named}"));
        let jobs = job_ids(&finished);
        let [fit, tables] = [0, 1].map(|at| slurm("scontrol", &format!("show job {}", jobs[at])));
        assert_has(&fit, &format!("Partition={}", partitions[0]));
        assert_has(&tables, &format!("Partition={}", partitions[1]));
        assert!(fit.contains("gpu:1") && !tables.contains("gpu:1"));

        slurm("scontrol", &format!("release {}", jobs.join(",")));
        wait_for(&jobs);
        assert_has(&logs(&sandbox, out).concat(), "there is no GPU cuda:0");
        assert!(
            !sandbox
                .read(&format!("{out}/tables.csv"))
                .contains("records/")
        );
    }
}

#[test]
#[ignore = "needs the Slurm cluster of .ci/with-slurm"]
fn under_a_limit_on_queued_jobs_each_command_submits_what_fits() {
    assert_private_cluster();
    let experiment = TINY.replace("width = 8", "width = [8, 12, 16]");
    let sandbox = Sandbox::with_experiment(&experiment);
    // Six searches, two final fits and the tables. The second array of three is refused whole.
    let flags = "--partition few --sbatch=--hold";
    let first = submit(&sandbox, "out", flags);
    assert_has(&first.stderr, "so 3 runs and the tables are left out");
    assert_has(&first.stderr, "QOSMaxSubmitJobPerUserLimit");
    assert!(job_ids(&submit(&sandbox, "out", flags)).is_empty());
    let elsewhere = submit(&sandbox, "elsewhere", flags);
    assert_eq!(elsewhere.code, Some(2));
    assert_has(&elsewhere.stderr, "nothing was submitted");

    slurm(
        "scontrol",
        &format!("release {}", job_ids(&first).join(",")),
    );
    wait_for(&job_ids(&first));
    wait_for(&job_ids(&submit(&sandbox, "out", "--partition few")));
    for method in ["std", "dense"] {
        assert_ne!(sandbox.cell("sim1", method)["accuracy"], "");
    }
}

#[test]
#[ignore = "needs the Slurm cluster of .ci/with-slurm"]
fn our_jobs_are_seen_on_another_cluster_and_through_the_users_filters() {
    assert_private_cluster();
    let sandbox = Sandbox::with_experiment(TINY);
    let submit = |flags: &str, variables: &[(&str, &str)]| {
        let mut command = command(&sandbox, "out", &format!("--table 1 {flags}"));
        Finished::of(command.envs(variables.iter().copied()))
    };
    let other = "--sbatch=--clusters=other";
    assert!(!job_ids(&submit(other, &[])).is_empty());
    let filters = [
        ("SQUEUE_PARTITION", "long"),
        ("SQUEUE_NAMES", "mine"),
        ("SQUEUE_FORMAT2", "JobID"),
    ];
    for again in [
        submit(other, &filters),
        submit("", &[("SBATCH_CLUSTERS", "other")]),
    ] {
        assert!(job_ids(&again).is_empty());
        assert_has(&again.stderr, "4 runs are in the queue");
    }
    assert_has(&submit("--sbatch=-Mtest,other", &[]).stderr, "one name");
}

#[test]
#[ignore = "needs the Slurm cluster of .ci/with-slurm"]
fn bounds_that_were_interrupted_are_submitted_again() {
    assert_private_cluster();
    let sandbox = Sandbox::with_experiment(TINY);
    let submit = || Finished::of(&mut command(&sandbox, "out", "--table bounds"));
    wait_for(&job_ids(&submit()));
    assert!(job_ids(&submit()).is_empty());

    let last = sandbox.path("out/bounds/records/regret_simulation.json");
    fs::remove_file(&last).unwrap();
    wait_for(&job_ids(&submit()));
    assert!(last.exists());
}

/// In the CPU wheel, `libtorch.so` loads no CUDA backend. The CPU library stands in for it.
#[test]
#[cfg(target_os = "linux")]
fn gpus_with_the_cpu_wheel_or_the_cpu_engine_are_refused_at_once() {
    let sandbox = Sandbox::with_experiment(TINY);
    let loaded = fs::read_to_string("/proc/self/maps").unwrap();
    let line = loaded
        .lines()
        .find(|line| line.ends_with("/libtorch_cpu.so"))
        .unwrap();
    let library = &line[line.find('/').unwrap()..];
    for name in ["libtorch.so", "libtorch_cuda.so"] {
        std::os::unix::fs::symlink(library, sandbox.path(name)).unwrap();
    }
    let flags = "--experiment experiment.toml --out out --on slurm --gpus 1";
    let refused = Finished::of(
        sandbox
            .command(flags)
            .env("LD_LIBRARY_PATH", sandbox.path("")),
    );
    assert_eq!(refused.code, Some(2));
    assert_has(&refused.stderr, "the CPU wheel");
    assert_has(&refused.stderr, "setup --torch cu130");
    assert_has(
        &sandbox.run(&format!("{flags} --engine cpu")).stderr,
        "leaves idle",
    );
    assert!(!sandbox.path("out").exists());
}

#[test]
fn without_slurm_the_missing_command_is_named() {
    let sandbox = Sandbox::with_experiment(TINY);
    let mut command = sandbox.command("--experiment experiment.toml --table 1 --on slurm");
    let finished = Finished::of(command.env("PATH", sandbox.path("nothing")));
    assert_eq!(finished.code, Some(2));
    assert_has(&finished.stderr, "cannot start squeue");
}
