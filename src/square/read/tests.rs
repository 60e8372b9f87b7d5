use proptest::prelude::*;

use super::*;
use crate::testing::{fuzz_cases, seeded};

const LO_SHU: [i64; 9] = [8, 1, 6, 3, 5, 7, 4, 9, 2];

fn parse_all(text: &str) -> Result<Vec<Square>, crate::Error> {
    Square::parse_as(text, Layout::new())
}

fn square(cells: &[i64]) -> Square {
    Square::from_cells(cells.into()).unwrap()
}

#[test]
fn a_square_reads_the_same_however_it_is_laid_out() {
    for text in [
        "8 1 6\n3 5 7\n4 9 2",
        "8,1,6,\r\n3,5,7,\r\n4,9,2,\r\n,,,\r\n",
        "8;1;6\r3;5;7\r4;9;2",
        "8\t1\t6\n\n3\t5\t7\n\n4\t9\t2\n",
        "\"8\",\"1\",\"6\"\n3.0,5.0,7.0\n+4,9,2",
        "8 1 6 3 5 7 4 9 2",
        "1 8\n2 1\n3 6\n4 3\n5 5\n6 7\n7 4\n8 9\n9 2",
        "cell,value\n0,8\n1,1\n2,6\n3,3\n4,5\n5,7\n6,4\n7,9\n8,2",
        "\\[\n\\begin{pmatrix}\n8 & 1 & 6 \\\\\n3 & 5 & 7 \\\\\n4 & 9 & 2\n\\end{pmatrix}\n\\]",
        "3\n8 1 6\n3 5 7\n4 9 2",
        "Magic square of order 3 (Lo Shu, 650 BC)\n\n8 1 6 # top\n3 5 7\n4 9 2\nThe sum is 15.",
        "3 x 3 magic square\n8 1 6\n3 5 7\n4 9 2",
        "[[8,1,6],[3,5,7],[4,9,2]]",
        "{{8, 1, 6}, {3, 5, 7}, {4, 9, 2}}",
        "array([[8, 1, 6],\n       [3, 5, 7],\n       [4, 9, 2]], dtype=int64)",
        "M = [8 1 6; 3 5 7; 4 9 2];",
        "[8, 1, 6]\n[3, 5, 7]\n[4, 9, 2]",
        "{\"order\":3,\"square\":[[8,1,6],[3,5,7],[4,9,2]]}",
        "{\n\"square\": [\n[\n8,\n1,\n6\n],\n[3,5,7],[4,9,2]\n],\n\"order\": 3\n}",
        "| a | b | c |\n|---|:-:|---|\n| 8 | 1 | 6 |\n| 3 | **5** | 7 |\n| 4 | 9 | 2 |",
        "| 8 | 1 | 6 |\n|---|---|---|\n| 3 | 5 | 7 |\n| 4 | 9 | 2 |",
    ] {
        assert_eq!(parse_all(text), Ok(vec![square(&LO_SHU)]), "{text:?}");
    }
    assert_eq!(parse_all("−1 –2\n-3 4"), Ok(vec![square(&[-1, -2, -3, 4])]));
}

#[test]
fn rows_of_nine_are_one_square_or_nine() {
    let orders =
        |text: &str| parse_all(text).unwrap().iter().map(Square::order).collect::<Vec<_>>();
    assert_eq!(orders(&"8 1 6 3 5 7 4 9 2\n".repeat(9)), [3; 9]);
    assert_eq!(orders(&"1 2 3 4 5 6 7 8 9\n".repeat(2)), [3; 2]);
    assert_eq!(orders(&Square::construct(9).unwrap().to_string()), [9]);
    let all = [1, 3, 3, 4, 16].map(|order| Square::construct(order).unwrap().to_string());
    assert_eq!(orders(&all.join("\n\n")), [1, 3, 3, 4, 16]);
}

#[test]
fn what_cannot_be_read_is_refused_with_its_line() {
    for (text, line, cause) in [
        ("8 1 6\n3 5\n4 9 2", 2, "has 2 numbers"),
        ("8 1 6\n3 5 7\n4 9 2 1", 3, "has 4 numbers"),
        ("8 1 6\n3 5 7\n4", 3, "has 1 number"),
        ("8 1 6\n3 5 7", 2, "2 rows"),
        ("8 1 6\n3 five 7\n4 9 2", 2, "`five`"),
        ("x 1 6\n3 5 7\n4 9 2", 1, "`x`"),
        ("8 1 6\na b c\n4 9 2", 2, "words"),
        ("8 1 6\n3 5.5 7\n4 9 2", 2, "whole number"),
        ("8 1 6\n3 5 7\n4 9 99999999999999999999", 3, "too large"),
        ("[[8,1,6],\n[3,null,7],[4,9,2]]", 2, "`null`"),
        ("[[8,1,6],\n3,[5,7]]", 2, "outside"),
        ("\n[[8,1,6]", 2, "never closed"),
        ("a title\n\n", 2, "no square"),
        ("", 1, "no square"),
    ] {
        let message = parse_all(text).unwrap_err().to_string();
        assert!(
            message.contains(&format!("line {line}")) && message.contains(cause),
            "{text:?}: {message}"
        );
    }
}

#[test]
fn what_programs_print_is_read_with_its_prompts_headers_and_labels() {
    for text in [
        ">>> np.roll(a, 1, 0).reshape(3, 3)\narray([[8., 1., 6.],\n       [3., 5., 7.],\n       [4., 9., 2.]])\n>>>",
        ">>> a = np.array([[8, 1, 6],\n... [3, 5, 7],\n... [4, 9, 2]])",
        "In [12]: a\nOut[12]: \nmatrix([[8, 1, 6],\n[3, 5, 7],\n[4, 9, 2]])",
        "In[1]:= Magic[3]\n\nOut[1]= {{8, 1, 6}, {3, 5, 7}, {4, 9, 2}}",
        "Out[3]//MatrixForm=\n8   1   6\n\n3   5   7\n\n4   9   2",
        "> matrix(c(8,3,4,1,5,9,6,7,2), 3)\n, , 1\n\n     [,1] [,2] [,3]\n[1,]    8    1    6\n[2,]    3    5    7\n[3,]    4    9    2",
        ">> magic(3)\n\nans =\n\n     8     1     6\n     3     5     7\n     4     9     2\n",
        "octave:1> m\nm =\n\n Columns 1 and 2:\n\n 8 1\n 3 5\n 4 9\n\n Column 3:\n\n 6\n 7\n 2",
        "julia> m\n3×3 Matrix{Int64}:\n 8  1  6\n 3  5  7\n 4  9  2",
        "   0  1  2\n0  8  1  6\n1  3  5  7\n2  4  9  2\n\n[3 rows x 3 columns]",
        "index,1,2,3\n1,8,1,6\n2,3,5,7\n3,4,9,2",
        "a,b,c,d\n1,8,1,6\n2,3,5,7\n3,4,9,2",
        "  0 1 2\na 8 1 6\nb 3 5 7\nc 4 9 2",
        "Row 1: 8 1 6\nRow 2: 3 5 7\nRow 3: 4 9 2",
        "> 8 1 6\n> 3 5 7\n> 4 9 2",
        "3 x 3\n⎡8  1  6⎤\n⎢3  5  7⎥\n⎣4  9  2⎦\nThe rows sum to 15, 15, 15, as of 2024-05-01 12:30:45.",
        "17\tDürer\t8 1 6 3 5 7 4 9 2\tsymmetric",
        "(1) 8 1 6 3 5 7 4 9 2",
        "{8;1;6;3;5;7;4;9;2}",
        "$\\left(\\begin{array}{ccc} 8 & 1 & 6 \\\\ 3 & \\mathbf{5} & 7 \\\\[2pt] 4 & 9 & 2 \\end{array}\\right)$",
        "% 1 2 3\n\\begin{table}[h]\n\\caption{Cells 1, 2, 3}\n\\begin{tabular}{p{2cm}*{2}{c}}\n$8$&1&6\\\\\\cline{1-3}\n3&5&7\\\\\n4&9&2\n\\end{tabular}",
        r#"{"note":"see [[1, 2], [3, 4]] # (3)","shape":[3,3],"tags":["a"],"rows":[[8,1,6],[3,5,7],[4,9,2]]}"#,
        r#"{"columns":[0,1,2],"index":[0,1,2],"data":[[8,1,6],[3,5,7],[4,9,2]]}"#,
        r#"[{"a":8,"b":1,"c":6},{"a":3,"b":5,"c":7},{"a":4,"b":9,"c":2}]"#,
        r#"[["8","1","6"],["3","5","7"],["4","9","2"]]"#,
        r#"{"top":[8,1,6],"middle":[3,5,7],"bottom":[4,9,2]}"#,
        r#"{"solutions":[{"r1c1":8,"r1c2":1,"r1c3":6,"r2c1":3,"r2c2":5,"r2c3":7,"r3c1":4,"r3c2":9,"r3c3":2}]}"#,
        "{'order': 3, 'square': [[8, 1, 6], [3, 5, 7], [4, 9, 2]]}",
        "[[np.int64(8), np.int64(1), np.int64(6)], [Z(3), Z(5), Z(7)],\n[4, 9, np.int64(2)]]",
        "List(List(8, 1, 6), List(3, 5, 7), List(4, 9, 2))",
        "array([8, 1, 6])\n\narray([3, 5, 7])\n\narray([4, 9, 2], dtype=int64)",
        "vec![vec![8, 1, 6], vec![3, 5, 7], vec![4, 9, 2]]",
        "m <- matrix(c(8,1,6,3,5,7,4,9,2), nrow=3, byrow=TRUE)",
        "x = array2d(1..3, 1..3, [8, 1, 6, 3, 5, 7, 4, 9, 2]);\n----------\n==========",
        "tf.Tensor(\n[[8 1 6]\n [3 5 7]\n [4 9 2]], shape=(3, 3), dtype=int32)",
        "np.array([8, 1, 6, 3, 5, 7, 4, 9, 2]).reshape(3, 3)",
        "Square(1)\nm = 8 1 6\n3 5 7\n4 9 2",
        "Magic square of order 3: [8, 1, 6]\n[3, 5, 7]\n[4, 9, 2]",
        "Out[3]//MatrixForm= 8 1 6\n\n3 5 7\n\n4 9 2",
        "8 1 6 | 15\n3 5 7 | 15\n4 9 2 | 15\n------+---\n15 15 15 | 15",
        "8 1 6 = 15\n3 5 7 = 15\n4 9 2 = 15\n== == ==\n15 15 15",
        "a,b,c,Sum\n8,1,6,15\n3,5,7,15\n4,9,2,15",
        "8 1 6\n3 5 7\n4 9 2\nTotal 15 15 15",
        "3\n8 1 6\n3 5 7\n4 9 2\n-1",
    ] {
        assert_eq!(parse_all(text), Ok(vec![square(&LO_SHU)]), "{text:?}");
    }
}

#[test]
fn sums_in_the_margins_hide_no_wrong_cell_and_no_square() {
    let wrong = parse_all("8 1 6 15\n3 6 7 15\n4 9 2 15\n15 15 15 15");
    assert_eq!(wrong, Ok(vec![square(&[8, 1, 6, 3, 6, 7, 4, 9, 2])]));
    assert_eq!(parse_all(&"0 0 0 0\n".repeat(4)), Ok(vec![square(&[0; 16])]));
    let twice = "8 1 6 15\n3 5 7 15\n4 9 2 15\n15 15 15\n".repeat(2);
    assert_eq!(parse_all(&twice), Ok(vec![square(&LO_SHU); 2]));
}

#[test]
fn numbers_are_never_skipped_in_silence() {
    const FIRST: &str = "8 1 6\n3 5 7\n4 9 2\n";
    for second in [
        "Out[2]= {{1,2,3},{4,5,6},{7,8,9}}",
        "the other one (b) is [[1,2,3],[4,5,6],[7,8,9]]",
        "and so the second square of this list is 1 2 3 4 5 6 7 8 9",
    ] {
        assert_eq!(parse_all(&format!("{FIRST}{second}")).map(|all| all.len()), Ok(2), "{second}");
    }
    for (rest, cause) in [
        ("the next has rows (1, 2, 3) and so on", "would be skipped"),
        ("[[1, 2], ..., [3, 4]]", "left out"),
        ("0 1 \\\n0 8 5\n1 9 7\n2 x 2\n\n2\n0 1\n1 6\n2 3", "none do"),
        ("Columns 3 through 4\n1 2\n3 4", "do not continue"),
        ("{\"square\": [[1, 2], [3, 4]],}", "JSON is broken"),
        ("[{\"a\": [1]}, 5]", "outside"),
    ] {
        let message = parse_all(&format!("{FIRST}{rest}")).unwrap_err().to_string();
        assert!(message.starts_with("line 4") && message.contains(cause), "{message}");
    }
}

#[test]
fn two_readings_that_fit_are_named_and_a_layout_settles_them() {
    let abreast = "8 1 6  4 9 2\n3 5 7  3 5 7\n4 9 2  8 1 6\n\n".repeat(2);
    let numbered: String = (1..=10).map(|number| format!("{number} 8 1 6 3 5 7 4 9 2\n")).collect();
    for (text, small, large, count) in [
        (abreast, Layout::new().order(3).side_by_side(), 6, 4),
        (numbered, Layout::new().order(3).labels(1), 10, 10),
    ] {
        let message = parse_all(&text).unwrap_err().to_string();
        assert!(
            message.contains(&format!("1 square of order {large}"))
                && message.contains(&format!("{count} squares of order 3")),
            "{message}"
        );
        let squares = Square::parse_as(&text, small).unwrap();
        assert!(squares.len() == count && squares[0] == square(&LO_SHU));
        assert_eq!(Square::parse_as(&text, Layout::new().order(large)).unwrap()[0].order, large);
    }
    // A large square with one wrong cell is still one square.
    let mut broken = Square::construct(6).unwrap();
    broken.cells[0] = broken.cells[1];
    assert_eq!(parse_all(&broken.to_string()), Ok(vec![broken]));
}

const STYLES: usize = 20;

/// Squares of one order, as some program or list prints them.
fn print(squares: &[Square], style: usize) -> String {
    let n = squares[0].order;
    let join =
        |cells: &[i64], by: &str| cells.iter().map(i64::to_string).collect::<Vec<_>>().join(by);
    let (from_0, from_1) = (Vec::from_iter(0..n as i64), Vec::from_iter(1..=n as i64));
    let named = |columns: &[i64], form: &str, by: &str| {
        columns.iter().map(|c| form.replace('#', &c.to_string())).collect::<Vec<_>>().join(by)
    };
    let one = |(number, square): (usize, &Square)| {
        let rows = |row: &dyn Fn(usize, &[i64]) -> String, by: &str| {
            square.rows().enumerate().map(|(i, cells)| row(i, cells)).collect::<Vec<_>>().join(by)
        };
        let wrapped = |header: &dyn Fn(&[i64], bool) -> String, label: &dyn Fn(usize) -> String| {
            let part = |columns: &[i64]| {
                let span = columns[0] as usize - 1..columns[columns.len() - 1] as usize;
                format!(
                    "{}\n{}\n",
                    header(columns, span.end < n),
                    rows(
                        &|i, cells| format!("{} {}", label(i), join(&cells[span.clone()], "  ")),
                        "\n"
                    )
                )
            };
            from_1.chunks(2).map(part).collect::<Vec<_>>().join("\n")
        };
        match style {
            0 => format!("Square {number}\n{square}"),
            1 => format!("[{}]", rows(&|_, cells| format!("[{}]", join(cells, " ")), "\n ")),
            2 => format!(
                "Out[{number}]: array([{}], dtype=int64)",
                rows(&|_, cells| format!("[{}]", join(cells, ", ")), ",\n")
            ),
            3 => format!(
                "In[{number}]:= m\nOut[{number}]= {{{}}}",
                rows(&|_, cells| format!("{{{}}}", join(cells, ", ")), ", ")
            ),
            4 => format!(
                ",{}\n{}",
                join(&from_0, ","),
                rows(&|i, cells| format!("{i},{}", join(cells, ",")), "\n")
            ),
            5 => format!("{}\n{}", join(&from_0, ","), rows(&|_, cells| join(cells, ","), "\n")),
            6 => format!(
                "|  | {} |\n|--:|--:|\n{}\n",
                join(&from_0, " | "),
                rows(&|i, cells| format!("| {i} | {} |", join(cells, " | ")), "\n")
            ),
            7 => format!(
                "\"\",{}\n{}",
                named(&from_1, "\"V#\"", ","),
                rows(&|i, cells| format!("\"{}\",{}", i + 1, join(cells, ",")), "\n")
            ),
            8 => wrapped(&|columns, _| named(columns, "[,#]", " "), &|i| format!("[{},]", i + 1)),
            9 => wrapped(&|columns, _| named(columns, "V#", " "), &|i| (i + 1).to_string()),
            10 => wrapped(
                &|c, _| {
                    if c.len() == 1 {
                        format!("  Column {}\n", c[0])
                    } else {
                        format!("  Columns {} through {}\n", c[0], c[1])
                    }
                },
                &|_| String::new(),
            ),
            11 => wrapped(
                &|c, more| {
                    join(&Vec::from_iter(c.iter().map(|c| c - 1)), "  ")
                        + if more { "  \\" } else { "" }
                },
                &|i| i.to_string(),
            ),
            12 => format!(">> A = [{}];", rows(&|_, cells| join(cells, " "), "; ")),
            13 => format!(
                "\\begin{{tabular}}{{|c|c|}}\\hline\n{}\n\\end{{tabular}}",
                rows(&|_, cells| join(cells, " & ") + " \\\\ \\hline", "\n")
            ),
            14 => format!(
                "$\\begin{{pmatrix}}{}\\end{{pmatrix}}$",
                rows(&|_, cells| join(cells, "&"), "\\\\")
            ),
            15 => format!(
                "{{\"name\": \"No. {number} (of [3])\",\n\"square\": [{}]}}",
                rows(&|_, cells| format!("[{}]", join(cells, ",")), ",\n")
            ),
            16 => format!("{}\t4\tplain\t{}", number + 1, join(&square.cells, "\t")),
            17 => format!("{},{}", number + 1, join(&square.cells, ",")),
            _ => format!("{square}\n"),
        }
    };
    if style == STYLES - 1 {
        let row = |i: usize| {
            squares
                .iter()
                .map(|square| join(&square.cells[i * n..][..n], " "))
                .collect::<Vec<_>>()
                .join("    ")
        };
        return (0..n).map(row).collect::<Vec<_>>().join("\n");
    }
    squares.iter().enumerate().map(one).collect::<Vec<_>>().join("\n")
}

/// One to four squares of an order: of 1 to n², or of any distinct values.
fn some_squares() -> impl Strategy<Value = Vec<Square>> {
    (3..8usize, any::<bool>()).prop_flat_map(|(n, is_normal)| {
        let normal = Just(Vec::from_iter(1..=(n * n) as i64));
        let other = prop::sample::subsequence(Vec::from_iter(-500..500i64), n * n);
        let cells = if is_normal { normal.boxed() } else { other.boxed() };
        prop::collection::vec(cells.prop_shuffle().prop_map(|cells| square(&cells)), 1..5)
    })
}

proptest! {
    #![proptest_config(seeded(fuzz_cases(3000)))]

    #[test]
    fn every_style_reads_back(squares in some_squares(), style in 0..STYLES, end in prop::sample::select(vec!["\n", "\r\n", "\r"]), title in prop::sample::select(vec!["", "My squares, 2024\n\n", "\u{feff}# 1 2 3\n"])) {
        let text = (title.to_owned() + &print(&squares, style)).replace('\n', end);
        match parse_all(&text) {
            Ok(found) => prop_assert_eq!(found, squares, "{}", text),
            // Only flat lists and squares abreast may need to be told, and then the message says
            // how.
            Err(message) => {
                prop_assert!(matches!(style, 16 | 17 | 19) && message.to_string().contains("`Layout::order`"), "{}\n{}", message, text);
                let told = Layout { order: Some(squares[0].order), labels: Some(usize::from(style == 17)), is_side_by_side: style == 19, ..Layout::new() };
                prop_assert_eq!(Square::parse_as(&text, told), Ok(squares));
            }
        }
    }

    /// A cell that has become a word or has gone, or a lost row, never reads as other squares.
    #[test]
    fn a_spoilt_square_never_reads_as_another(squares in some_squares(), style in 0..STYLES, cell: prop::sample::Index, spoilt in prop::sample::select(vec!["x", "", "NaN", "1.5", "7 7"])) {
        let (original, mut squares, n) = (squares.clone(), squares.clone(), squares[0].order);
        let place = cell.index(squares.len() * n * n);
        // A lone numbered row without its last cell is a whole square too, with or without a label
        // after it.
        prop_assume!(!(style == 17 && squares.len() == 1 && place == n * n - 1));
        squares[place / (n * n)].cells[place % (n * n)] = 777_777;
        let text = print(&squares, style).replace("777777", spoilt);
        // A 7 that is doubled at the start of a row may pass for a label and the cell.
        prop_assert!(parse_all(&text).ok().is_none_or(|found| found == original), "{}", text);
    }

    #[test]
    fn any_square_reads_back_as_it_prints(cells in (1..12usize).prop_flat_map(|n| prop::collection::vec(any::<i64>(), n * n))) {
        let square = square(&cells);
        prop_assert_eq!(square.verify().magic, square.order == 1);
        prop_assert_eq!(parse_all(&square.to_string()), Ok(vec![square]));
    }

    #[test]
    fn no_text_makes_it_panic(text in "([0-9]{1,2}|[-−\\[\\]{}(),;:=\n\r\" #%&.eé\\\\]|Column |V|Out\\[|\\\\begin|\\[,){0,30}") {
        let parsed = parse_all(&text);
        prop_assert!(parsed.map_or_else(|e| e.to_string().contains("line"), |squares| !squares.is_empty()));
    }
}
