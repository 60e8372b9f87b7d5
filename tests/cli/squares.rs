use serde_json::json;

use crate::Shell;

#[test]
fn verify_reads_all_that_construct_prints() {
    let shell = Shell::new();
    for order in [1, 3, 4, 6, 9, 16, 25] {
        for format in ["", "--csv", "--json"] {
            let square =
                shell.script(&format!("$M construct {order} {format} | $M verify --json")).json(0);
            assert!(
                square["squares"][0]["order"] == order && square["squares"][0]["normal"] == true
            );
        }
    }
    assert_eq!(
        shell.json("construct 3"),
        json!({"order": 3, "square": [[8, 1, 6], [3, 5, 7], [4, 9, 2]]})
    );
    assert_eq!(shell.run("construct 4").stdout.lines().next(), Some("16  2  3 13"));
}

#[test]
fn the_exit_code_says_magic_not_magic_or_unreadable() {
    let shell = Shell::new();
    let ran = shell.script("($M construct 3; echo 1 2; echo 3 4) | $M verify");
    assert!(ran.code == Some(1) && ran.stdout.contains("row 1 sums to 3"), "{}", ran.stdout);
    shell.script("printf '1 2\n3 x' | $M verify").assert_refused("line 2");
    shell.script("yes 1 2 | $M verify").assert_refused("100 MiB");
    shell.run("verify .").assert_refused("cannot be read");
    shell.run("construct 2").assert_refused("no magic square");
    shell.run("construct 99999999").assert_refused("3000");
    shell.run("construct 4 --rule turd").assert_refused("odd orders");
}
