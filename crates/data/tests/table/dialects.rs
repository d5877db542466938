use genboost_data::table::{ReadOptions, Roles, Schema, Warning};

use crate::support::*;

fn saved_forms() -> Vec<(&'static str, Vec<u8>)> {
    let german = "price;day;city;member;label\n1.234,50;13.01.2024;Köln;TRUE;good\n-0,25;01.02.2024;New York;FALSE;bad\n\
                  ;05.12.2023;Paris;TRUE;bad\n17;30.03.2024;Köln;FALSE;good";
    let american = "price,day,city,member,label\n\"$1,234.50\",1/13/24,Köln,True,good\n($0.25),2/1/24,New York,False,bad\n\
                    #N/A,12/5/23,Paris,True,bad\n$17.00,3/30/24,Köln,False,good\n";
    let named_months = CLEAN
        .replace("2024-01-13", "13-Jan-24")
        .replace("2024-02-01", "\"February 1, 2024 12:00 AM\"")
        .replace("2023-12-05", "2023-12-05T00:00:00+02:00");
    let utf16 = format!("\u{feff}{}", CLEAN.replace(',', "\t"));
    let spaced = CLEAN
        .replace("\n,", "\n?,")
        .replace("New York", "\"New York\"")
        .replace(',', "   ");
    vec![
        ("German", german.into()),
        ("American", american.into()),
        ("named months", named_months.into()),
        ("sep line", format!("sep=;\n{german}").into()),
        (
            "UTF-16",
            utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ),
        ("byte-order mark", format!("\u{feff}{CLEAN}").into()),
        ("gzip", gzip(CLEAN)),
        ("CRLF", CLEAN.replace('\n', "\r\n").into()),
        ("CR", CLEAN.replace('\n', "\r").into()),
        ("bars", CLEAN.replace(',', "|").into()),
        ("spaces", spaced.into()),
        ("padding", CLEAN.replace(',', " , ").into()),
        (
            "blank lines",
            (CLEAN.replace('\n', "\n\n \n") + ",,,,\n").into(),
        ),
        ("CR CR LF", CLEAN.replace('\n', "\r\r\n").into()),
        ("empty columns", CLEAN.replace('\n', ",,\n").into()),
        ("title", format!("Sales, by city\n\n{CLEAN}").into()),
        (
            "padded title",
            format!("Sales,,,,\nExported,2024-04-01,,,\n,,,,\n{CLEAN}").into(),
        ),
        (
            "names",
            CLEAN
                .replace("price", " PRICE ")
                .replace("label", "Label")
                .into(),
        ),
        (
            "quoted line break",
            CLEAN.replace("New York", "\"New\r\nYork\"").into(),
        ),
        ("loose accent", CLEAN.replacen('ö', "o\u{308}", 1).into()),
        ("no header", CLEAN.split_once('\n').unwrap().1.into()),
        (
            "no header, empty columns",
            CLEAN
                .split_once('\n')
                .unwrap()
                .1
                .replace('\n', ",,\n")
                .into(),
        ),
    ]
}

#[test]
fn every_saved_form_gives_the_clean_result() {
    let (schema, clean, warnings) = fit(CLEAN);
    assert_eq!(warnings, []);
    assert_eq!(
        clean.kinds,
        ["numbers", "times", "categories", "categories"]
    );
    for (form, bytes) in saved_forms() {
        let (_, trained, _) = try_fit(bytes.clone()).expect(form);
        assert_eq!(trained, clean, "training on {form}");
        assert_eq!(
            try_stream(&schema, bytes.clone()).expect(form).0,
            clean.features,
            "streaming {form}"
        );
        assert_eq!(
            evaluate(&schema, bytes).expect(form).rows(),
            clean.rows(),
            "{form}"
        );
    }
}

#[test]
fn the_description_says_how_the_file_was_read() {
    let table = read(gzip("Title\nx;y\n1,5;a\n2;b\n"));
    assert_eq!(
        table.description().to_string(),
        "2 rows, 2 columns: gzipped semicolon-separated, with a header, decimal commas, 1 title row skipped"
    );
}

#[test]
fn a_header_is_told_from_data() {
    let has_header = |file: &str| read(file).description().header;
    assert!(has_header("colour,shape\nred,round\nred,flat\n"));
    assert!(!has_header("red,round\nred,flat\ngreen,round\n"));
    assert!(!has_header("1,2,a\n3,4,b\n5,6,b\n"));
    assert!(!has_header("?,2,a\n3,4,b\n5,6,a\n"));
    assert!(has_header("0,1,2\n0.5,1.5,0\n2.5,3.5,1\n") && has_header(",0,1\n0,5,0\n1,6,1\n"));
    assert!(!has_header("0,1,2\n3,1,0\n2,2,1\n"));
    assert_eq!(
        read("a\tb\ty\nFiat 128\t1\t2\tu\nValiant\t3\t4\tv\n").names(),
        ["column_1", "a", "b", "y"]
    );
    assert!(!has_header("1,5;2,5;a\n3,5;4,5;a\n"));
    assert_eq!(read(",x,y\n0,5,a\n1,6,b\n").names(), ["column_1", "x", "y"]);

    let numbered = "0,1,2,target\n5,6,7,0\n8,9,3,1\n";
    assert_eq!(
        read(numbered).warnings(),
        [Warning::HeaderGuessed { row: 1 }]
    );
    assert_eq!(
        read_with(numbered, &ReadOptions::default().target("target"))
            .unwrap()
            .warnings(),
        []
    );
    assert_eq!(
        read_with(numbered, &ReadOptions::default().header(false))
            .unwrap()
            .rows(),
        3
    );
    assert_eq!(
        read_with("1,2\n3,4\n", &ReadOptions::default().header(true))
            .unwrap()
            .names(),
        ["1", "2"]
    );
}

#[test]
fn ambiguous_numbers_and_dates_need_an_option() {
    let encode = |file: &str, options| {
        let table = read_with(file, &options).unwrap();
        let (schema, _) = Schema::infer(&table, &Roles::new("y")).unwrap();
        typed(&schema, &table).unwrap().rows()
    };
    let numbers = "x;y\n12;a\n1.234;b\n";
    assert_says(
        try_fit(numbers).unwrap_err(),
        &["\"1.234\" in row 3, column \"x\"", "--decimal"],
    );
    assert_eq!(
        encode(numbers, ReadOptions::default().decimal(',')),
        fit("x,y\n12,a\n1234,b\n").1.rows()
    );
    assert_eq!(
        encode(numbers, ReadOptions::default().decimal('.')),
        fit("x,y\n12,a\n1.234,b\n").1.rows()
    );

    let dates = "x,y\n01/02/2024,a\n03/04/2024,b\n";
    assert_says(
        try_fit(dates).unwrap_err(),
        &["\"01/02/2024\" in row 2", "--day-first"],
    );
    assert_eq!(
        encode(dates, ReadOptions::default().day_first(true)),
        fit("x,y\n2024-02-01,a\n2024-04-03,b\n").1.rows()
    );
}

#[test]
fn any_delimiter_can_be_given() {
    let table = read_with("x:y\n1:a\n2:b\n", &ReadOptions::default().delimiter(':')).unwrap();
    assert_eq!(table.names(), ["x", "y"]);
    assert_says(
        read_with("x", &ReadOptions::default().delimiter('§')).unwrap_err(),
        &["ASCII"],
    );
}

#[test]
fn a_character_set_is_given_and_never_guessed() {
    let file = *b"x,y\n1,K\xf6ln\n2,\x80\n";
    assert_says(try_fit(file).unwrap_err(), &["row 2", "--encoding"]);
    let classes = |file: &[u8], name: &str| {
        let table = read_with(file, &ReadOptions::default().encoding(name))?;
        table.labels(&Roles::new("y")).map(|labels| labels.classes)
    };
    assert_eq!(classes(&file, "windows-1252").unwrap(), ["Köln", "€"]);
    let marked = "\u{feff}x,y\n1,Köln\n2,€\n";
    assert_eq!(classes(marked.as_bytes(), "cp1252").unwrap(), ["Köln", "€"]);
    assert_says(classes(&file, "utf-8").unwrap_err(), &["row 2"]);
    assert_says(classes(&file, "ansi").unwrap_err(), &["no character set"]);
}
