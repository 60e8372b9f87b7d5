//! Run directories that a later release has written to.

use crate::Shell;

fn forged(edit: impl Fn(&str) -> String) -> (Shell, Vec<Vec<u8>>) {
    let shell = Shell::new();
    shell.json("estimate --seed 1 --trials 600 --run run");
    shell.forge("run", edit);
    let contents = shell.contents("run");
    (shell, contents)
}

#[test]
fn a_newer_format_or_class_is_refused_as_newer_and_left_alone() {
    for (old, new, cause) in
        [("\"format\":2", "\"format\":3", "format 3"), ("magic-6", "bimagic-6", "newer release")]
    {
        let (shell, before) = forged(|text| text.replace(old, new));
        for command in ["resume run", "report run", "replay run", "estimate --run run"] {
            shell.run(command).assert_refused(cause);
        }
        assert_eq!(shell.contents("run"), before);
    }
}

#[test]
fn a_file_with_unknown_keys_is_used_and_kept_whole() {
    for key in ["\"problem\":", "\"seed\":", "\"hits\":", "\"precision\":"] {
        let (shell, before) = forged(|text| text.replace(key, &format!("\"later\":[1],{key}")));
        let result = shell.json("resume run --trials 700");
        assert!(
            result["trials"] == 700 && result["warnings"].to_string().contains("newer release")
        );
        for _ in 0..2 {
            shell.json("report run --into merged");
        }
        for directory in ["run", "merged"] {
            assert_eq!(
                shell.contents(directory).iter().filter(|file| **file == before[0]).count(),
                1
            );
        }
    }
}

#[test]
fn a_newer_sampler_is_neither_resumed_nor_pooled_nor_called_retired() {
    let (shell, _) = forged(|text| text.replace("lines-v2", "lines-v99"));
    shell.run("resume run").assert_refused("newer release");
    assert_eq!(shell.run("replay run --json").json(1)["streams"][0]["status"], "newer");
    let samplers = shell.json("estimate --trials 300 --run run")["samplers"].take();
    assert!(samplers[0]["trials"] == 300 && samplers[0]["pooled"] == true);
    assert!(samplers[1]["trials"] == 600 && samplers[1]["pooled"] == false);
}
