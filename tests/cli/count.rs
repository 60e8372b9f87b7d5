//! Exact counts, and the classes and figures that `search` estimates.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::{FIGURES, FIXTURES, Shell, digits, number, signal, wait_until};

fn outcome(result: &Value) -> Value {
    json!([result["count"], result["arrangements"], result["exact"]])
}

#[test]
fn the_small_classes_have_their_published_counts() {
    let shell = Shell::new();
    for (class, counts) in [
        ("semi-magic", &[1, 0, 9, 68_688][..]),
        ("magic", &[1, 0, 1, 880]),
        ("associative", &[1, 0, 1, 48, 48_544, 0]),
        ("pandiagonal", &[1, 0, 0, 48, 3600, 0]),
        ("ultramagic", &[1, 0, 0, 0, 16, 0]),
    ] {
        for (order, count) in (1..).zip(counts) {
            let arrangements = if order == 1 { 1 } else { 8 * count };
            let result = shell.json(&format!("count --class {class} --order {order}"));
            assert_eq!(
                outcome(&result),
                json!([count.to_string(), arrangements.to_string(), true])
            );
        }
    }
}

#[test]
fn the_example_figures_have_their_counts() {
    let shell = Shell::new();
    for (name, count) in [
        ("hexagon", "1"),
        ("star", "80"),
        ("cube", "4"),
        ("rectangle", "39"),
        ("most-perfect-4", "48"),
        ("most-perfect-8", "368640"),
    ] {
        assert_eq!(
            shell.json(&format!("count --figure {FIGURES}/{name}.toml"))["count"],
            count,
            "{name}"
        );
    }
    // No count is published for these, so their lists are checked.
    for name in ["primes", "partly-filled"] {
        let counted = shell.json(&format!("count --figure {FIGURES}/{name}.toml"));
        let checked = shell
            .script(&format!("$M count --list --figure {FIGURES}/{name}.toml | $M verify --json"))
            .json(0);
        assert_eq!(
            checked["squares"].as_array().unwrap().len() as f64,
            number(&counted["arrangements"])
        );
    }
    for (points, count) in [(5, "0"), (7, "72")] {
        let line = |i: usize| format!("'p{i} q{i} q{} p{}'", (i + 1) % points, (i + 2) % points);
        let lines: Vec<_> = (0..points).map(line).collect();
        fs::write(
            shell.path("star.toml"),
            format!("symmetries = {}\n[[lines]]\ncells = [{}]", 2 * points, lines.join(",")),
        )
        .unwrap();
        assert_eq!(shell.json("count --figure star.toml")["count"], count);
    }
}

#[test]
fn a_list_has_one_image_of_each_square_in_an_order_that_threads_do_not_change() {
    let shell = Shell::new();
    let listed = shell.json("count --order 4 --list --threads 1");
    assert_eq!(listed, shell.json("count --order 4 --list --threads 5"));
    let squares: Vec<Vec<Vec<i64>>> = serde_json::from_value(listed["squares"].clone()).unwrap();
    let images = squares.iter().flat_map(|square| {
        (0..8).map(move |turn| {
            let cell = |i: usize, j: usize| {
                square[if turn & 1 == 0 { i } else { 3 - i }][if turn & 2 == 0 { j } else { 3 - j }]
            };
            Vec::from_iter(
                (0..16)
                    .map(|c| if turn & 4 == 0 { cell(c / 4, c % 4) } else { cell(c % 4, c / 4) }),
            )
        })
    });
    assert_eq!((squares.len(), images.collect::<BTreeSet<_>>().len()), (880, 7040));
    assert!(
        shell
            .script("$M count --order 4 --list | $M verify")
            .stdout
            .ends_with("880 of 880 squares.\n")
    );
    let hexagons =
        shell.json(&format!("count --list --figure {FIGURES}/hexagon.toml"))["solutions"].take();
    assert!(hexagons.as_array().unwrap().len() == 12 && hexagons[0]["j"] == 5);
}

#[test]
#[ignore = "takes ten seconds"]
fn a_count_is_cut_short_resumed_reported_and_replayed() {
    let shell = Shell::new();
    fs::write(
        shell.path("f.toml"),
        "class = 'magic'\norder = 5\nsymmetries = 32\n[given]\nr3c3 = 1",
    )
    .unwrap();
    let unfinished = json!([null, null, false]);
    let child = shell.start("count --figure f.toml --threads 1 --json", "run");
    assert_eq!(outcome(&signal(child, Signal::TERM).json(75)), unfinished);
    assert!(shell.report("run")["warnings"].to_string().contains("of its 19,578 parts"));
    fs::remove_file(shell.path("f.toml")).unwrap();
    // Schroeppel's count of the squares with 1 in the centre, up to their 32 symmetries.
    assert_eq!(shell.json("resume run")["count"], "1091448");
    assert_eq!(shell.json("count --run run")["count"], "1091448");
    let report = shell.report("run");
    assert!(report["estimate"] == "1091448" && report["exact"] == true);
    assert_eq!(shell.json("replay run")["passed"], true);

    let child = shell.start("count --class ultramagic --order 7 --json", "long");
    wait_until(|| !shell.report("long")["warnings"].to_string().contains("finished 0 of"));
    assert_eq!(outcome(&signal(child, Signal::TERM).json(75)), unfinished);
}

/// A copy of a count that release 0.2.0 left after 2,061 of its 19,578 parts.
fn with_unfinished_count() -> Shell {
    let shell = Shell::new();
    shell.copy_in(&Path::new(FIXTURES).join("count-0.2.0"), "run");
    shell
}

#[test]
fn a_report_on_an_unfinished_count_shows_its_parts_and_its_time() {
    let shell = with_unfinished_count();
    let report = shell.report("run");
    assert!(report["parts"] == 19_578 && report["parts_done"] == 2061 && report["exact"] == false);
    assert!((number(&report["cpu_seconds"]) - 0.4205).abs() < 1e-4);
    let error = number(&report["standard_error"]);
    assert!(
        (number(&report["estimate"]) - 1_091_448.0).abs() < 3.0 * error && error < 1e5,
        "{report}"
    );
    let text = shell.run("report run").stdout;
    assert!(
        text.contains("2,061 of 19,578")
            && text.contains("421 ms of CPU")
            && text.contains("not the count"),
        "{text}"
    );
    assert!(!text.contains("trials"), "{text}");
    let csv = shell.run("report run --csv").stdout;
    assert!(
        csv.contains(",0.420544,false,,19578,2061,") && csv.contains("\n,,figure,count,"),
        "{csv}"
    );
}

#[test]
fn a_count_that_release_0_2_0_began_starts_afresh_and_keeps_its_records() {
    let shell = with_unfinished_count();
    let ran = shell.run("resume run --json");
    assert!(ran.json(0)["count"] == "1091448" && ran.stderr.contains("starts afresh"));
    let files = String::from_utf8(shell.contents("run").concat()).unwrap();
    assert!(files.contains(r#""version":"0.2.0","tally":{"trials":2048,"#));
    assert_eq!(shell.report("run")["estimate"], "1091448");
}

#[test]
fn a_count_that_was_cut_into_other_parts_is_refused() {
    let name = "count-v1-figure-665ce90ef756b784";
    let shell = with_unfinished_count();
    shell.forge("run", |text| text.replace(name, &format!("{name}-0123456789abcdef")));
    let before = shell.contents("run");
    shell.run("resume run").assert_refused("other parts");
    assert_eq!(shell.contents("run"), before);
    assert_eq!(shell.run("replay run --json").json(1)["streams"][0]["status"], "retired");
}

#[test]
fn a_count_that_cannot_finish_or_be_divided_is_refused() {
    let shell = Shell::new();
    for flags in ["--order 6", "--order 16", "--class pandiagonal --order 7"] {
        shell.run(&format!("count {flags} --run run")).assert_refused("years");
        assert!(!shell.path("run").exists());
    }
    shell.spawn("count --order 6 --time 1h").wait_for_message("`magicount estimate`");
    shell.run("count --order 17").assert_refused("256 cells");
    fs::write(shell.path("f.toml"), "class = 'magic'\norder = 3\nsymmetries = 3").unwrap();
    shell.run("count --figure f.toml").assert_refused("does not divide");
    fs::write(shell.path("f.toml"), "[[lines]]\nsum = 99\ncells = ['a b', 'c d']").unwrap();
    assert_eq!(shell.json("count --figure f.toml")["count"], "0");
}

#[test]
fn an_empty_class_is_exactly_zero_with_the_reason() {
    for (class, order) in [
        ("pandiagonal", 10),
        ("associative", 6),
        ("ultramagic", 4),
        ("pandiagonal", 3),
        ("ultramagic", 998),
    ] {
        let result = Shell::new()
            .json(&format!("estimate --class {class} --order {order} --precision 1e-9"));
        assert!(
            result["estimate"] == "0" && result["exact"] == true && result["reason"].is_string(),
            "{result}"
        );
    }
    assert!(
        Shell::new().run("estimate --class pandiagonal --order 10").stdout.contains("0, exactly")
    );
}

#[test]
#[ignore = "takes 20 CPU seconds"]
fn search_agrees_with_the_exact_counts() {
    for (what, most_error) in [
        ("--order 6 --method search --trials 15000", 0.005),
        ("--order 7 --class associative --method search --trials 30000", 0.003),
        ("--order 7 --class ultramagic --method search --trials 2000", 0.025),
    ] {
        let result = Shell::new().json(&format!("estimate {what} --seed 1"));
        assert!(
            number(&result["reference"]["z"]).abs() < 3.5 && result["reference"]["exact"] == true
        );
        assert!(
            number(&result["relative_error"]) < most_error && result["reliable"] == true,
            "{result}"
        );
    }
    let disputed = Shell::new().run("estimate --order 8 --class associative --trials 9").stdout;
    assert!(disputed.contains("2.5228e27") && disputed.contains("disagree"));
}

#[test]
fn a_figures_run_needs_no_file_and_its_name_stays_text() {
    let shell = Shell::new();
    let figure =
        |name: &str| format!("name = '{name}'\nclass = 'magic'\norder = 5\n[given]\nr3c3 = 13");
    fs::write(shell.path("f.toml"), figure(r"=1+1 <b> & 50% \input{x}|")).unwrap();
    let first = shell.json("estimate --figure f.toml --seed 1 --trials 77 --run run");
    assert!(first["class"] == "figure" && first["order"].is_null() && first["method"] == "search");
    assert!(shell.run("report run --table --csv").stdout.contains(",'=1+1"));
    assert!(shell.run("report run --latex").stdout.contains(r"\& 50\% \textbackslash{}input\{x\}"));
    assert!(
        shell
            .run("report run --markdown --plot p.svg")
            .stdout
            .contains(r"\<b\> \& 50% \\input{x}\|")
    );
    assert!(fs::read_to_string(shell.path("p.svg")).unwrap().contains("&lt;b&gt; &amp;"));

    fs::write(shell.path("f.toml"), figure("renamed")).unwrap();
    let unbroken = shell.json("estimate --figure f.toml --seed 1 --trials 300 --simd scalar");
    shell.json("estimate --figure f.toml --trials 100 --run run");
    fs::write(shell.path("f.toml"), figure("renamed").replace("13", "12")).unwrap();
    shell.run("estimate --figure f.toml --run run").assert_refused("another directory");
    assert_eq!(digits(&shell.json("resume run --trials 300")), digits(&unbroken));
    assert_eq!(shell.json("replay run")["passed"], true);
}

#[test]
fn shards_add_up_only_when_each_is_there_and_they_were_cut_alike() {
    for (flags, count) in [("--order 4", "880"), ("--order 5 --class associative", "48544")] {
        let shell = Shell::new();
        let first = shell.json(&format!("count {flags} --shard 0/4 --run all/a"));
        assert!(first["count"].is_null() && number(&first["estimate"]) > 0.0, "{first}");
        shell.json(&format!("count {flags} --shard 2/4 --run all/b"));
        shell.json(&format!("count {flags} --shard 2/4 --run all/a"));
        shell.json(&format!("count {flags} --shard 1/3 --run all/a"));
        let partial = shell.report("all");
        let warnings = partial["warnings"].to_string();
        assert!(
            partial["exact"] == false
                && warnings.contains("unfinished: 1,3.")
                && warnings.contains("of-3 is left out"),
            "{partial}"
        );

        shell.json("count --shard 1/4 --run all/a");
        assert_eq!(shell.json("count --shard 3/4 --run all/a")["count"], count);
        assert_eq!(shell.report("all")["estimate"], count);
        assert_eq!(shell.json("replay all/a")["passed"], true);

        // A machine that computed shard 2 wrongly.
        shell.forge("all/b", |text| text.replace(r#""sums":["0x"#, r#""sums":["0x1"#));
        let disputed = shell.run("report all --json");
        assert!(
            disputed.json(1)["results"][0]["exact"] == false
                && disputed.stderr.contains("disagree")
        );
    }
    for shard in ["4/4", "1", "-1/4", "0/0", "0/2e9"] {
        Shell::new().run(&format!("count --shard {shard}")).assert_refused("I/N");
    }
}

#[test]
fn a_stopped_shard_is_resumed_and_status_gives_its_command() {
    let shell = Shell::new();
    let child = shell.start("count --order 6 --shard 7/100000000 --threads 1 --json", "run");
    let stopped = signal(child, Signal::TERM).json(75);
    let task = shell.json("status run")["runs"][0]["tasks"][0].take();
    assert_eq!(
        task["restart"],
        format!("magicount resume run --task {}", task["id"].as_str().unwrap())
    );
    let resumed = shell.run("resume run --time 2 --json").json(1);
    assert!(
        resumed["parts"] == stopped["parts"]
            && number(&resumed["parts_done"]) >= number(&stopped["parts_done"])
    );
    assert_eq!(shell.json("status run")["runs"][0]["tasks"][0]["seeds"], "7");
}

#[test]
fn a_count_of_order_5_that_release_0_2_0_began_is_still_reported() {
    let shell = Shell::new();
    shell.copy_in(&Path::new(FIXTURES).join("count-order-5-0.2.0"), "run");
    assert_eq!(shell.report("run")["parts"], 31_696);
    assert!(shell.run("replay run").stdout.contains("install magicount 0.2.0"));
}

#[test]
fn the_shard_of_the_fixture_adds_up_with_one_of_today() {
    let shell = Shell::new();
    shell.copy_in(&Path::new(FIXTURES).join("count-shard"), "run");
    assert_eq!(shell.json("count --shard 0/2 --run run")["count"], "880");
}

#[test]
fn a_count_that_is_not_the_published_one_is_a_failure() {
    let shell = Shell::new();
    shell.json("count --order 4 --run run");
    // 7,040 arrangements become 7,048, as on a faulty machine.
    shell.forge("run", |text| text.replace(r#""sums":["0x37p7""#, r#""sums":["0x371p3""#));
    for command in ["count --run run", "report run", "status run"] {
        let ran = shell.run(command);
        assert_eq!(ran.code, Some(1), "{command}");
        assert!(
            ran.stderr.contains("gave 881, but the published exact count is 880"),
            "{}",
            ran.stderr
        );
    }
    assert_eq!(shell.run("report run --json").json(1)["results"][0]["reliable"], false);
}

#[test]
fn status_fails_on_shards_that_disagree() {
    let shell = Shell::new();
    let fixture = std::path::Path::new(crate::FIXTURES).join("count-shard");
    shell.copy_in(&fixture, "all/theirs");
    // Only an early record differs.
    shell.forge("all/theirs", |text| text.replace("0x1p14", "0x1p15"));
    shell.json("count --order 4 --shard 1/2 --run all/mine");
    shell.copy_in(&shell.path("all/mine"), "mixed");
    shell.copy_in(&shell.path("all/theirs"), "mixed");
    for command in ["status all", "status mixed", "report all", "report mixed"] {
        let ran = shell.run(command);
        assert!(
            ran.code == Some(1) && ran.stderr.contains("disagree on the first 4"),
            "{command}: {}",
            ran.stderr
        );
    }
}
