//! These need an adapter, and fail without one. Mesa's software driver will do.

use rustix::process::Signal;

use crate::{Shell, digits, number, signal};

#[test]
#[ignore = "needs a Vulkan, Metal or DirectX 12 driver"]
fn the_selftest_passes() {
    let result = Shell::new().json("selftest --device gpu");
    assert!(result["passed"] == true && result.to_string().contains("00d0ef90feda5572"));
}

#[test]
#[ignore = "needs a Vulkan, Metal or DirectX 12 driver"]
fn a_gpu_run_stops_resumes_replays_and_pools_with_the_cpu() {
    let shell = Shell::new();
    let child = shell.start("estimate --device gpu --seeds 1,2 --time 1h --json", "run");
    let trials = number(&signal(child, Signal::TERM).json(75)["trials"]).max(200.0);
    let resumed = shell.json(&format!("resume run --trials {trials}"));
    assert_eq!(
        digits(&resumed),
        digits(&shell.json(&format!("estimate --device gpu --seeds 1,2 --trials {trials}")))
    );
    assert!(resumed["adapter"].is_string() && resumed["sampler"] == "lines-gpu-v1-magic-6");
    let cost = number(&resumed["relative_error"]).powi(2) * number(&resumed["device_seconds"]);
    assert!((cost / number(&resumed["cost"]) - 1.0).abs() < 1e-9);
    assert_eq!(shell.json("replay run")["passed"], true);
    assert_eq!(shell.json("replay run --device cpu")["passed"], true);

    let pooled = shell.json("resume run --device cpu --trials 300");
    assert!(
        pooled["samplers"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|sampler| sampler["pooled"] == true)
            .count()
            == 2
    );
}

#[test]
#[ignore = "needs a Vulkan, Metal or DirectX 12 driver"]
fn a_missing_adapter_is_never_a_silent_fall_back() {
    let shell = Shell::new();
    shell.run("estimate --device gpu --adapter no-such-card").assert_refused("0: ");
    if cfg!(target_os = "linux") {
        let ran = shell.script(
            "VK_ICD_FILENAMES=/none VK_DRIVER_FILES=/none $M estimate --device gpu --run run",
        );
        assert!(
            ran.code == Some(1)
                && ran.stderr.contains("no GPU adapter")
                && !shell.path("run").exists()
        );
    }
}
