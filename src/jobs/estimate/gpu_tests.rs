//! These run the real shader, and fail where there is no adapter. Mesa's software driver will do.

use super::run::tests::run_sampler;
use crate::engine::Stop;
use crate::figure::{Class, Problem};
use crate::jobs::{Event, Options};
use crate::methods::lines::Target;
use crate::methods::lines::gpu::{Emulator, GpuSampler, InjectedFault};
use crate::methods::sampler::{Device, tally_of};
use crate::methods::{Method, Spec};
use crate::results::Published;
use crate::stats::{Calibration, Summary};
use crate::store::Store;

fn name(problem: &Problem) -> String {
    Spec::new(problem.clone(), Method::Lines, Device::Gpu).name().to_string()
}

fn sampler(problem: &Problem) -> GpuSampler {
    GpuSampler::new(name(problem), Target::of(problem).unwrap(), None, &crate::Cancel::new())
        .expect("an adapter, such as Debian's mesa-vulkan-drivers")
}

#[test]
#[ignore = "needs a Vulkan, Metal or DirectX 12 driver"]
fn the_shader_equals_its_oracle_step_for_step() {
    for (order, class) in (3..=8).flat_map(|n| [(n, Class::Magic), (n, Class::SemiMagic)]) {
        assert_eq!(
            sampler(&Problem::squares(order, class)).first_difference(7, 0..40),
            Ok(None),
            "{order} {class}"
        );
    }
}

#[test]
#[ignore = "takes a CPU minute"]
fn the_oracle_agrees_with_the_published_counts() {
    for (order, class) in
        [(6, Class::Magic), (6, Class::SemiMagic), (7, Class::Magic), (8, Class::Magic)]
    {
        let problem = Problem::squares(order, class);
        let emulator = Emulator::new("test".into(), Target::of(&problem).unwrap());
        let work = tally_of(&emulator, 1, 6000, 2).unwrap();
        let summary = Summary::new(&work, Calibration::with_hits(200));
        assert!(Published::of(&problem).unwrap().z(&summary).unwrap().abs() < 3.5, "{problem}");
        assert!(summary.relative_error().unwrap() < 0.006);
    }
}

#[test]
#[ignore = "needs a Vulkan, Metal or DirectX 12 driver"]
fn a_lost_device_is_a_failure_with_the_finished_work_saved() {
    [InjectedFault::Destroyed, InjectedFault::PanicInPoll]
        .into_iter()
        .for_each(fails_and_saves_only_true_trials);
}

#[test]
#[ignore = "needs a Vulkan, Metal or DirectX 12 driver"]
fn a_dispatch_that_did_nothing_is_not_counted() {
    fails_and_saves_only_true_trials(InjectedFault::SkippedDispatch);
}

fn fails_and_saves_only_true_trials(injected_fault: InjectedFault) {
    let gpu = sampler(&Problem::MAGIC_6);
    let directory = tempfile::tempdir().unwrap();
    let options = Options {
        seeds: vec![1],
        trials: Some(50_000),
        device: Some(Device::Gpu),
        directory: Some(directory.path().into()),
        ..Options::default()
    };
    let outcome = run_sampler(&gpu, &options, |event| {
        if matches!(event, Event::Progress { summary, .. } if summary.trials > 0) {
            gpu.inject(injected_fault);
        }
    });
    assert_eq!(outcome.stopped_by(), Stop::Failure);
    assert!(outcome.failures()[0].to_string().contains("the GPU"));

    let saved = Store::open(directory.path(), &[]).unwrap();
    let saved = &saved
        .stored_run(&Problem::MAGIC_6)
        .unwrap()
        .ledger
        .head(&outcome.spec.name(), 1)
        .unwrap()
        .work
        .tally;
    let emulator = Emulator::new(name(&Problem::MAGIC_6), Target::of(&Problem::MAGIC_6).unwrap());
    assert!(saved.trials > 0);
    assert_eq!(*saved, tally_of(&emulator, 1, saved.trials, 2).unwrap().tally);
}
