use proptest::prelude::*;

use super::*;

fn read(text: &str) -> Result<Vec<u64>, String> {
    Seeds::from_text(text, None)
        .map(|seeds| seeds.to_vec())
        .map_err(|error| error.worded(Vocabulary::default()))
}

#[test]
fn a_seed_header_makes_a_table_even_where_the_first_seed_is_wrong() {
    for (row, cause) in [(",first", "is empty"), ("about 11,first", "is not a seed")] {
        let message = read(&format!("seed,note\n{row}\n12,second")).unwrap_err();
        assert!(message.starts_with("line 2") && message.contains(cause), "{message}");
    }
}

#[test]
fn a_list_has_ranges_hex_and_repeats() {
    let seeds = Seeds::from_list("9, 0x10,7..9,18446744073709551615").unwrap();
    assert_eq!(seeds.to_vec(), [7, 8, 9, 16, u64::MAX]);
    assert!(seeds.warnings()[0].contains("counts once: 9"));
    assert_eq!(Seeds::from_list("random:5").unwrap().to_vec().len(), 5);
    assert_eq!(Seeds::from_list("1..100000").unwrap().to_vec().len(), 100_000);
    for list in
        ["", "9..3", "1..", "-1", "1.5", "0..18446744073709551615", "random:0", "random:1e9", "x"]
    {
        assert!(Seeds::from_list(list).is_err(), "{list}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for text in [
        "11\n22\n33",
        "11\r\n22\r\n\r\n33\r\n",
        "11\r22\r33",
        "11,22;33,",
        "11\t22 33",
        "[11, 22, 33]",
        "# mine\n11 # the first\n\"22\"\n'33'\n,,,\n",
        "seed\n11\n22\n33",
        "Seeds for run 3\n\nSeed\n11.0\n=\"22\"\n0x21",
        "Seed list\n11 22\n33 33",
        "Seeds, second batch\n11\n22\n33",
        "sep=;\nname;Seed;trials\nfirst;11;5\nsecond;22;5\n;;\nthird;33;",
        "My runs,,\nnote,\"seed\",n\n\"a, b\",11,1\nc,22,2\nd,33,3",
        "trials\tRandom seed\n5\t11\n\t22\n5\t33",
        ",seed\n0,11\n1,22\n2,33",
        "seed,,\n11,,\n22,,\n33,,",
        "seed trials\n11 5\n22 5\n33 5",
        "| seed | n |\n|---|---|\n| 11 | 5 |\n| 22 | 5 |\n| 33 | 5 |",
        "note,seed\nrun #1,11\n# a comment\n\"two\nlines\",22\nhttp://x,33 # last",
        "# seed trials\n11 5\n22 5\n33 5",
        "# seed values, batch two\n11,22\n33,33",
        "Seeds, second batch\n11,22,33",
        "seed,n\n11,5\nseed,n\n22,5\n33,5",
        "seed,95% CI\n11,10\n22,20\n33,30",
        "2023,seed,2024\n1,11,10\n2,22,20\n3,33,30",
        "2024 results\nseed,trials\n11\n22,2000\n33,3000",
        "seed trials\n11\n22 2000\n33 3000",
        "#,seed\n1,11\n2,22\n# 9,99\n3,33",
        "run,seed\na,11\nb,22\nc,33\nTotal,66",
        "seed 11\nSeed: 22\n33",
        "seed,11\nseed,22\nseed 3 = 33",
        "seeds = [11, 22,\n33]",
        "[np.int64(11), np.int64(22)]\nnp.uint64(33)",
        "Out[4]: array([11, 22, 33], dtype=uint64)",
        "seeds <- c(11, 22, 33)",
        "1.100000000000000000e+01\n2.2E+01\n3.3e1",
        "1. 11\n2. 22\n3. 33",
        "- 11\n- 22\n- 33",
        "[1] 11 22\n[3] 33",
        "[11. 22. 33.]",
        "   seed  n\n0    11  5\n1    22  5\n2    33  5",
        "\"seed\"\n\"1\" 11\n\"2\" 22\n\"3\" 33",
        "0    11\n1    22\n2    33\nName: seed, dtype: int64",
        r#"{"note": "not 44, # nor [55]", "order": 7, "seeds": [11, "22", 33]}"#,
        "{\"seed\": 11, \"trials\": 5}\n{\"seed\": 22}\n{\"seed\": \"0x21\"}",
        r#"{"seed": {"0": 11, "1": 22, "2": 33}, "n": {"0": 5}}"#,
    ] {
        assert_eq!(read(text), Ok(vec![11, 22, 33]), "{text:?}");
    }
}

#[test]
fn every_encoding_decodes_alike() {
    let text = "Dürer\r\n11\r\n";
    let wide = |order: fn(u16) -> [u8; 2], text: &str| {
        text.encode_utf16().flat_map(order).collect::<Vec<_>>()
    };
    let marked = format!("\u{feff}{text}");
    for bytes in [
        marked.clone().into_bytes(),
        wide(u16::to_le_bytes, &marked),
        wide(u16::to_be_bytes, &marked),
    ] {
        assert_eq!(text::decode(&bytes).as_deref(), Some(text));
    }
    assert_eq!(text::decode(b"4711\n42\0\n1234\n"), None);
    assert_eq!(text::decode(b"D\xfcrer\n11").as_deref(), Some("D\u{fffd}rer\n11"));
}

#[test]
fn what_is_unclear_is_refused_with_its_line() {
    for (text, line, cause) in [
        ("seed\n1\n1.23457E+18", 3, "spreadsheet"),
        ("seed;n\n1,23457E+18;1", 2, "spreadsheet"),
        ("1\n1e5", 2, "spreadsheet"),
        ("9.007199254740992000e+15", 1, "spreadsheet"),
        ("1.15e1", 1, "not a seed"),
        ("1234567890123456789.0", 1, "spreadsheet"),
        ("1\n\n-5", 3, "negative"),
        ("−5", 1, "negative"),
        ("1\n18446744073709551616", 2, "too large"),
        ("1\nabc\n2", 2, "not a seed"),
        ("seed\nabout 11\n2", 2, "not a seed"),
        ("NaN\n2", 1, "not a seed"),
        ("１１\n2", 1, "not a seed"),
        ("1\n123\u{a0}456", 2, "one number"),
        ("1\n#N/A\n2", 2, "not a seed"),
        ("title\nid,value\n1,2", 2, "unclear"),
        ("seed a,seed b\n1,2", 1, "unclear"),
        ("id value\n1 2\n3 4", 1, "unclear"),
        ("seed,n\n1,2\n1,234,5", 3, "unclear"),
        ("seed,n\n1,2\n,3", 3, "empty"),
        ("\"1,234,567\"", 1, "commas"),
        ("mine: 1, 2\n3", 1, "title"),
        ("alice 11\nbob 12\n13", 1, "share it"),
        ("Run 1: 4711\n815", 1, "share it"),
        ("run,seed\n#1,5\nb,6", 2, "the seed column 2"),
        ("run,seed\na,55\nb,66\n,121", 4, "total"),
        ("1 4711\n2 815", 1, "counts the rows"),
        ("11,1000\n22,1000", 1, "throughout"),
        ("1. 4711\n3. 815", 2, "follow on"),
        ("seed 95% CI\n5 10\n6 20", 1, "unclear"),
        ("seed 11\n12 13", 1, "unclear"),
        ("seed,,\n11,22,33", 1, "unclear"),
        ("1\n2\n...\n9", 3, "left out"),
        ("{\"seeds\": [1, 2],\n\"note\": }", 2, "JSON"),
        ("{\"values\": [1, 2]}", 1, "no key"),
        ("{\"seed\": -1}", 1, "negative"),
        ("1\n0..18446744073709551615", 2, "limit"),
        ("seed\n", 1, "no seed"),
    ] {
        let message = read(text).unwrap_err();
        assert!(
            message.contains(&format!("line {line}")) && message.contains(cause),
            "{text:?}: {message}"
        );
    }
}

#[test]
fn what_is_set_aside_is_said_and_a_column_settles_what_is_unclear() {
    let warnings = |text| Seeds::from_text(text, None).unwrap().warnings().concat();
    assert!(
        warnings("run,seed\na,55\nTotal,55").contains("line 3")
            && warnings("Seeds for run 3\n5").contains("line 1")
    );
    for (text, column, seeds) in [
        ("1 4711\n2 815", "2", &[815, 4711][..]),
        ("1 4711\n2 815", "all", &[1, 2, 815, 4711]),
        ("run,seed\n#1,5\nb,6", "2", &[5, 6]),
        ("id,value\n1,5\n2,6", "Value", &[5, 6]),
        ("alice 11\nbob 12", "2", &[11, 12]),
        ("{\"values\": [5, 6]}", "values", &[5, 6]),
    ] {
        let found = Seeds::from_text(text, Some(&SeedColumn::parse(column).unwrap()));
        assert_eq!(found.map(|found| found.to_vec()).as_deref(), Ok(seeds), "{text:?}");
    }
}

/// Time that grew with the square of these lines would be hours.
#[test]
fn a_great_many_comments_are_read() {
    for comment in ["# seed, note\n", "# seed note\n", "seed list\n"] {
        assert_eq!(read(&(comment.repeat(100_000) + &"7\n".repeat(100_000))), Ok(vec![7]));
    }
}

fn print(seeds: &[u64], style: usize) -> String {
    let (header, row): (&str, fn(usize, u64) -> String) =
        match style {
            0 => ("", |_, seed| seed.to_string()),
            1 => ("seed\n", |_, seed| format!("{seed:#x}")),
            2 => ("", |i, seed| format!("{}. {seed}", i + 1)),
            3 => ("", |i, seed| format!("[{}] {seed}", i + 1)),
            4 => ("", |_, seed| format!("seed = {seed} # mine")),
            5 => (",seed,95%\n", |i, seed| format!("{i},{seed},{}", 3 * i)),
            6 => ("\"\";\"2024\";\"Seed\"\n", |i, seed| format!("\"{}\";7;\"{seed}\"", i + 1)),
            7 => ("seed\ttrials\n", |i, seed| {
                if i % 2 == 0 { seed.to_string() } else { format!("{seed}\t2000") }
            }),
            8 => ("| run | seed |\n|---|--:|\n", |i, seed| format!("| no. #{i} | {seed} |")),
            9 => ("    seed  trials\n", |i, seed| format!("{i}  {seed}  500")),
            10 => ("# trials seed\n", |_, seed| format!("500 {seed}")),
            _ => ("", |i, seed| format!("{{\"name\": \"run {i}, of 9\", \"seed\": {seed}}}")),
        };
    header.to_owned()
        + &seeds.iter().enumerate().map(|(i, &seed)| row(i, seed) + "\n").collect::<String>()
}

proptest! {
    #![proptest_config(crate::testing::seeded(crate::testing::fuzz_cases(3000)))]

    #[test]
    fn every_style_reads_back(
        seeds in prop::collection::btree_set(prop_oneof![0..9u64, 0..100_000u64, any::<u64>()], 1..6).prop_map(Vec::from_iter).prop_shuffle(),
        style in 0..12usize,
        end in prop::sample::select(vec!["\n", "\r\n", "\r", "\n\n"]),
        title in prop::sample::select(vec!["", "Seeds of the second batch\n", "\u{feff}# 1 2 3\n"]),
    ) {
        let (text, mut sorted) = ((title.to_owned() + &print(&seeds, style)).replace('\n', end), seeds);
        sorted.sort_unstable();
        prop_assert_eq!(read(&text), Ok(sorted), "{}", text);
    }

    #[test]
    fn no_text_makes_it_panic(
        text in "(seed|total|[0-9]{1,21}|[0-3]|\\.\\.|0x|[-,;|\t\n\" #.eé:=)•\\[\\]{}]){0,16}",
        column in prop::option::of("[123]|all|e"),
    ) {
        let found = Seeds::from_text(&text, column.map(|column| SeedColumn::parse(&column).unwrap()).as_ref());
        prop_assert!(found.map_or_else(|message| message.worded(Vocabulary::default()).contains("line"), |seeds| !seeds.seeds.is_empty()));
    }
}
