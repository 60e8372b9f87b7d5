//! These run the real shader, and fail where there is no adapter. Mesa's software driver will do.

use super::*;
use crate::run::tally_of;
use crate::samplers::Spec;
use crate::store::Store;
use crate::{Class, Device, Method, Stop};

fn sampler(problem: Problem) -> GpuSampler {
    let name = Spec { problem, method: Method::Lines, device: Device::Gpu }.name().to_string();
    GpuSampler::new(name, problem, None).expect("an adapter, such as Debian's mesa-vulkan-drivers")
}

#[test]
fn the_shader_equals_its_oracle_step_for_step() {
    for (order, class) in (3..=8).flat_map(|n| [(n, Class::Magic), (n, Class::SemiMagic)]) {
        assert_eq!(
            sampler(Problem { order, class }).first_difference(7, 0..40),
            Ok(None),
            "{order} {class}"
        );
    }
}

#[test]
fn the_oracle_agrees_with_the_published_counts() {
    for (order, class) in
        [(6, Class::Magic), (6, Class::SemiMagic), (7, Class::Magic), (8, Class::Magic)]
    {
        let problem = Problem { order, class };
        let work = tally_of(&Emulator::new("test".into(), problem), 1, 6000, 2).unwrap();
        let summary = crate::Summary::new(
            &work,
            crate::stats::Calibration { least_hits: 200, on_device: true },
        );
        assert!(
            crate::published::reference(problem).unwrap().z(&summary).unwrap().abs() < 3.5,
            "{problem}"
        );
        assert!(summary.relative_error().unwrap() < 0.006);
    }
}

#[test]
fn a_lost_device_is_a_failure_with_the_finished_work_saved() {
    let (gpu, directory) = (sampler(Problem::MAGIC_6), tempfile::tempdir().unwrap());
    let job = crate::Job::new(6, Class::Magic).device(Device::Gpu).seeds([1]).trials(1 << 40);
    let mut store = Store::open(directory.path()).unwrap();
    let outcome = job.run_on(&gpu, &mut store, Instant::now(), &Cancel::new(), &mut |event| {
        if matches!(event, crate::Event::Progress { summary, .. } if summary.trials > 0) {
            gpu.card.device.destroy();
        }
    });
    let outcome = outcome.unwrap();
    assert_eq!(outcome.stopped_by(), Stop::Failure);
    assert!(outcome.failures()[0].to_string().contains("the GPU"));

    let saved = Store::open(directory.path()).unwrap();
    let saved = &saved.ledger.head(&outcome.sampler, 1).unwrap().work.tally;
    let emulator = Emulator::new(gpu.name.clone(), Problem::MAGIC_6);
    assert!(saved.trials > 0);
    assert_eq!(*saved, tally_of(&emulator, 1, saved.trials, 2).unwrap().tally);
}
