//! The working directory belongs to the whole process, so this test has a program of its own.

use std::env::set_current_dir;
use std::time::Duration;

use magicount::{Cancel, Class, Event, Job, Report};

#[test]
fn a_relative_path_is_fixed_when_a_job_starts() {
    let [first, second] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    set_current_dir(&first).unwrap();
    let job = Job::new(5, Class::Magic).time(Duration::from_secs(3600));
    let cancel = Cancel::new();
    let outcome = job.directory("run").trials_out("hits.csv").run_with(&cancel, |event| {
        set_current_dir(&second).unwrap();
        if matches!(event, Event::Progress { summary, .. } if summary.trials > 0) {
            cancel.cancel();
        }
    });
    let report = Report::read([first.path().join("run")]).unwrap();
    assert_eq!(report.results()[0].summary().trials, outcome.unwrap().summary().trials);
    assert!(first.path().join("hits.csv").exists());
    assert_eq!(second.path().read_dir().unwrap().count(), 0);
}
