//! Work that is shared with a colleague.

use crate::{Shell, digits};

#[test]
fn a_report_as_a_seed_file_gives_its_own_digits() {
    for (sampler, partly) in
        [("--mc-cells 2..14", "--method cells"), ("--order 7 --class associative", "--order 7")]
    {
        let shell = Shell::new();
        let theirs = shell.json(&format!("estimate {sampler} --seeds 3,8 --trials 900 --run run"));
        shell.script("$M report run --csv >seeds.csv; $M report run --json >seeds.json");
        for flags in
            ["seeds.csv", "seeds.json", &format!("seeds.csv {partly}"), "seeds.csv --run run"]
        {
            let own = shell.json(&format!("estimate --trials 900 --seed-file {flags}"));
            assert_eq!(digits(&own), digits(&theirs), "{flags}");
        }
        let other = shell.run("estimate --order 5 --trials 9 --seed-file seeds.csv");
        assert!(other.stdout.contains("order 5") && other.stderr.contains("digits will differ"));
    }
}

#[test]
fn of_several_samplers_one_must_be_chosen_and_a_figure_must_be_given() {
    let shell = Shell::new();
    shell.json("compare 2..15 lines --seed 1 --trials 300 --run run");
    shell.script("$M report run --csv >seeds.csv");
    shell.run("estimate --seed-file seeds.csv").assert_refused("several samplers");
    assert_eq!(
        shell.json("estimate --seed-file seeds.csv --trials 1 --method lines")["method"],
        "lines"
    );

    std::fs::write(shell.path("f.toml"), "class = 'magic'\norder = 6").unwrap();
    shell.script(
        "$M estimate --figure f.toml --trials 9 --run figure; $M report figure --csv >f.csv",
    );
    shell.run("estimate --seed-file f.csv").assert_refused("--figure");
}

#[test]
fn a_merge_says_what_it_wrote_and_many_seeds_fit_a_screen() {
    let shell = Shell::new();
    let mine = shell.run("estimate --mc-cells 2..14 --seeds 1..64 --trials 100 --run mine");
    assert!(mine.stdout.contains("furthest from") && mine.stdout.lines().count() < 40);
    shell.json("estimate --mc-cells 2..14 --seeds 64,65 --trials 100 --run theirs");
    let said = shell.run("report mine theirs --into both").stderr;
    assert!(
        said.contains("saved in both:\n  6,500 trials from 65 seeds of cells, 2..14"),
        "{said}"
    );
    assert!(shell.run("report both --per-seed").stdout.lines().count() > 3 * 65);
    let replayed = shell.run("replay both").stdout;
    assert!(replayed.contains("65 of 65") && replayed.lines().count() < 25);
}

#[test]
fn a_natural_mistake_leads_to_the_right_spelling() {
    for (command, hint) in [
        ("merge a b", "--into"),
        ("resume --run d", "`magicount resume DIR`"),
        ("status --run=d", "`magicount status DIR`"),
        ("estimate --seeds seeds.txt", "--seed-file"),
        ("estimate --seed 1,2", "--seeds"),
        ("estimate --class Panmagic", "`pandiagonal`"),
    ] {
        let ran = Shell::new().run(command);
        ran.assert_refused(hint);
        assert_eq!(ran.stderr.matches("tip:").count(), 1, "{}", ran.stderr);
    }
}
