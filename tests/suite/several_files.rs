//! Files whose columns or types differ, read as one table.
#![cfg(feature = "parquet")]

use std::fs::File;
use std::sync::Arc;

use arrow_array::*;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;

use crate::support::{Folder, Ran};

fn any(array: impl Array + 'static) -> ArrayRef {
    Arc::new(array)
}

fn text(text: &str) -> ArrayRef {
    any(StringArray::from(vec![text]))
}

fn decimals(values: &[i128], precision: u8, scale: i8) -> ArrayRef {
    any(Decimal128Array::from(values.to_vec()).with_precision_and_scale(precision, scale).unwrap())
}

/// A list for each item, with the name that Parquet gives items.
fn lists(items: impl Array + 'static) -> ArrayRef {
    let item = arrow_schema::Field::new("element", items.data_type().clone(), true);
    let offsets = arrow_buffer::OffsetBuffer::from_lengths(vec![1; items.len()]);
    any(ListArray::new(item.into(), offsets, any(items), None))
}

fn write(folder: &Folder, name: &str, columns: &[(&str, ArrayRef)]) {
    let columns = columns.iter().map(|(name, it)| (name, it.clone(), it.is_nullable()));
    let batch = RecordBatch::try_from_iter_with_nullable(columns).unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    folder.write(name, writer.into_inner().unwrap());
}

fn column(folder: &Folder, name: &str) -> ArrayRef {
    let file = File::open(folder.path("all.parquet")).unwrap();
    ParquetRecordBatchReader::try_new(file, 9).unwrap().next().unwrap().unwrap()[name].clone()
}

/// Joins two files of one row, whose column `x` has these values.
fn join(folder: &Folder, first: &ArrayRef, later: &ArrayRef) -> Ran {
    for (name, x) in [("a", first), ("b", later)] {
        write(folder, name, &[("start", text("cat")), ("end", text("bay")), ("x", x.clone())]);
    }
    folder.run("solve a b -d words -o all.parquet", "")
}

#[test]
fn a_column_takes_the_widest_type_whichever_file_has_it() {
    let cases = [
        (any(Int16Array::from(vec![-1])), any(Int32Array::from(vec![-1, 1 << 20]))),
        (
            any(UInt32Array::from(vec![u32::MAX])),
            any(UInt64Array::from(vec![u32::MAX.into(), u64::MAX])),
        ),
        (any(Int32Array::from(vec![-7])), any(Float64Array::from(vec![-7.0, 0.5]))),
        (any(Float32Array::from(vec![0.1])), any(Float64Array::from(vec![0.1_f32.into(), 0.1]))),
        (decimals(&[-15], 3, 1), decimals(&[-1500, 1], 20, 3)),
        (any(Int8Array::from(vec![-2])), decimals(&[-200, 1], 9, 2)),
        (any(Int32Array::from(vec![None])), any(BooleanArray::from(vec![None, Some(true)]))),
        (
            any(TimestampMillisecondArray::from(vec![-1]).with_timezone("UTC")),
            any(TimestampNanosecondArray::from(vec![-1_000_000, 1]).with_timezone("UTC")),
        ),
        (
            any(Time32MillisecondArray::from(vec![1])),
            any(Time64MicrosecondArray::from(vec![1000, 1])),
        ),
        (lists(Int32Array::from(vec![1])), lists(Int64Array::from(vec![1, 1 << 40]))),
    ];
    let folder = Folder::new();
    for (narrow, both) in cases {
        let wide = both.slice(1, 1);
        join(&folder, &narrow, &wide).exits(0);
        assert_eq!(&column(&folder, "x"), &both);
        join(&folder, &wide, &narrow).exits(0);
        assert_eq!(&column(&folder, "x").slice(1, 1), &both.slice(0, 1));
    }
}

#[test]
fn a_type_that_neither_file_has_may_hold_both() {
    let folder = Folder::new();
    join(&folder, &decimals(&[99_999], 5, 0), &decimals(&[1], 5, 4)).exits(0);
    assert_eq!(&column(&folder, "x"), &decimals(&[999_990_000, 1], 9, 4));
    let [first, later] =
        ["p", "q"].map(|it| any(StructArray::try_from(vec![(it, text(it))]).unwrap()));
    join(&folder, &first, &later).exits(0);
    let rows = folder.run("solve all.parquet -d words --format jsonl", "").exits(0).out;
    assert!(rows.contains(r#"{"p":"p","q":null}"#) && rows.contains(r#"{"p":null,"q":"q"}"#));
}

#[test]
fn no_value_is_changed_to_fit() {
    let instant = TimestampMillisecondArray::from(vec![i64::MAX / 9]);
    for (first, later, cause) in [
        (text("7"), any(Int64Array::from(vec![7])), "b: the column \"x\" is Int64 here, and text"),
        (any(instant.clone()), any(instant.clone().with_timezone("UTC")), "in an earlier file"),
        (any(instant), any(TimestampNanosecondArray::from(vec![1])), "a: the column \"x\""),
        (any(Int64Array::from(vec![i64::MAX])), any(Float64Array::from(vec![0.5])), "cannot hold"),
        (any(Int8Array::from(vec![-1])), any(UInt64Array::from(vec![u64::MAX])), "cannot hold"),
    ] {
        join(&Folder::new(), &first, &later).refuses(cause);
    }
}

#[test]
fn a_part_whose_words_are_all_null_may_come_first_or_last() {
    let folder = Folder::new();
    write(&folder, "words.parquet", &[("start", text("cat")), ("end", text("bay"))]);
    for void in [any(NullArray::new(1)), any(Int32Array::from(vec![None]))] {
        write(&folder, "void.parquet", &[("start", void.clone()), ("end", void)]);
        for (files, at) in [("void.parquet words.parquet", 1), ("words.parquet void.parquet", 0)] {
            folder.run(&format!("solve {files} -d words -o all.parquet"), "").exits(0);
            assert_eq!(&column(&folder, "start").slice(at, 1), &text("cat"));
            assert_eq!(&column(&folder, "status").slice(1 - at, 1), &text("invalid"));
        }
    }
    folder.write("a", "{\"id\":1}\n");
    folder.write("b", "{\"id\":2,\"from\":\"cat\",\"to\":\"bay\"}\n");
    let solve = |rest: &str| folder.run(&format!("solve a b -d words --columns hops {rest}"), "");
    solve("--format csv").prints("id,from,to,hops\n1,,,\n2,cat,bay,3\n");
    solve("-o out/").exits(0);
    assert_eq!(folder.read("out/a"), "{\"id\":1,\"hops\":null}\n");
    folder.write("a", "{\"id\":1,\"other\":\"cat\"}\n");
    solve("").refuses("a, line 1: found no start and end");
}

#[test]
fn a_column_of_numbers_may_stand_beside_constant_words() {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("in/start=cat")).unwrap();
    write(&folder, "in/start=cat/a", &[("id", any(Int64Array::from(vec![7])))]);
    let solve = "solve in -d words --to bay --columns hops";
    folder.run(solve, "").prints("id,start,hops\n7,cat,3\n");
    folder.run(&format!("{solve} -o all.parquet"), "").exits(0);
    assert_eq!(&column(&folder, "hops"), &any(Int64Array::from(vec![3])));

    let mut answers = builder::ListBuilder::new(builder::StringBuilder::new());
    answers.append_value(["cat", "mat", "may", "bay"].map(Some));
    write(&folder, "in/start=cat/a", &[("answer", any(answers.finish()))]);
    folder.run("check in -d words --to bay --strict", "").exits(0);
}

#[test]
fn parts_that_split_cut_are_to_be_joined_unless_their_columns_are_plain() {
    let folder = Folder::new();
    let solve = |first: &str, later: &str, flags: &str| {
        folder.write("xaa", first);
        folder.write("xab", later);
        folder.run(&format!("solve xaa xab -d words --columns hops {flags}"), "")
    };
    for (first, later, flags) in [
        ("id,start,end\n1,cat,bay\n", "2,cat,may\n", ""),
        ("id,start,end\n1,cat,bay\n", "2,cat,may\n", "--start 2 --end 3"),
        ("id,a,b\n1,cat,bay\n", "2,cat,may\n", "--start a --end b -o out/"),
        ("von,nach\ncat,bay\n", "cat,may\nmat,may\n", "--header"),
        ("end,start\nbay,cat\n", "may,cat\n", ""),
    ] {
        solve(first, later, flags).exits(2).says("xab: the header is missing").says("with cat");
    }
    let other = solve("start,end\ncat,bay\n", "id,note\n1,hello\n", "").exits(2);
    other.says("is not the first file's").says("--header").says("with cat");
    solve("start,end\ncat,bay\n", "cat,may\n", "").prints("start,end,hops\ncat,bay,3\ncat,may,2\n");
}
