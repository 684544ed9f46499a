//! Arrow and Parquet, and the outputs that are encoded in parallel.
#![cfg(feature = "parquet")]

use std::fs::File;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int8Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, Date64Array, DictionaryArray, FixedSizeBinaryArray, Int64Array,
    LargeStringArray, NullArray, RecordBatch, RecordBatchIterator, StringArray, StringViewArray,
};
use parquet::arrow::arrow_writer::{ArrowWriter, ArrowWriterOptions};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::SchemaDescriptor;
use wordladder::{ArrowSink, Batch, Input};

use crate::support::{Folder, PAIRS, SOLVED, small_solver, solved};

fn batches_of(starts: ArrayRef) -> Input {
    let ends: ArrayRef = Arc::new(StringArray::from(vec!["bay"; starts.len()]));
    let batch = RecordBatch::try_from_iter([("start", starts), ("end", ends)]).unwrap();
    let parts = [batch.slice(0, 1), batch.slice(1, 0), batch.slice(1, batch.num_rows() - 1)];
    Input::from_batches("table", RecordBatchIterator::new(parts.map(Ok), batch.schema()))
}

#[test]
fn every_kind_of_string_is_read_and_passed_on_without_a_copy() {
    let (solver, words) = (small_solver(), vec![Some("may"), None, Some("             cat")]);
    let kinds: [ArrayRef; 4] = [
        Arc::new(StringArray::from(words.clone())),
        Arc::new(LargeStringArray::from(words.clone())),
        Arc::new(StringViewArray::from(words.clone())),
        Arc::new(DictionaryArray::<Int8Type>::from_iter(words)),
    ];
    for starts in kinds {
        let mut out = Vec::new();
        let sink = ArrowSink::new(|batch| {
            out.push(batch);
            Ok(())
        });
        Batch::new(&solver).solve(batches_of(starts.clone()), sink.string_views(true)).unwrap();
        let hops = out.iter().flat_map(|batch| batch["hops"].as_primitive::<Int64Type>());
        assert_eq!(hops.collect::<Vec<_>>(), [Some(1), None, Some(3)]);
        assert_eq!(out[0]["path"].as_string_view().value(0), "may bay");
        let address = |array: &ArrayRef| array.to_data().buffers()[0].as_ptr();
        assert_eq!(address(&out[0]["start"]), address(&starts));
    }
}

#[test]
fn numbers_are_refused_as_words_and_nulls_are_invalid() {
    let solver = small_solver();
    let numbers = batches_of(Arc::new(Int64Array::from(vec![7, 8])));
    let error = Batch::new(&solver).solve(numbers, std::io::sink()).unwrap_err();
    assert!(error.to_string().starts_with("table: the column \"start\" holds Int64"), "{error}");
    let out = solved(&Batch::new(&solver), batches_of(Arc::new(NullArray::new(2))));
    assert_eq!(out.matches(",bay,invalid,,\n").count(), 2);
}

#[test]
fn json_keeps_its_types_through_parquet() {
    let folder = Folder::new();
    let row =
        r#"{"start":"cat","end":"bay","n":7,"x":0.5,"ok":true,"deep":{"tags":["a",null],"b":null}"#;
    folder.run("solve -d words --columns count -o a.parquet", format!("{row}}}")).exits(0);
    folder
        .run("solve -d words --columns hops --format jsonl a.parquet", "")
        .prints(&format!("{row},\"count\":\"2\",\"hops\":3}}\n"));
    let rows = "{\"start\":\"a\",\"end\":\"b\",\"n\":1}\n".repeat(10_000) + "{\"n\":1.5}";
    folder
        .run("solve -d words -o b.parquet", rows)
        .refuses("row 10001 has 1.5 in the column \"n\"");
}

#[test]
fn parquet_keeps_the_types_that_arrow_spells_otherwise() {
    let (folder, text) = (Folder::new(), |text| Arc::new(StringArray::from(vec![text])) as _);
    let columns: [(_, ArrayRef); 5] = [
        ("start", text("cat")),
        ("end", text("bay")),
        ("day", Arc::new(Date64Array::from(vec![86_400_000]))),
        ("id", Arc::new(FixedSizeBinaryArray::try_from_iter([[7; 16]].iter()).unwrap())),
        ("more", text("{}")),
    ];
    let types = "message table { required binary start (STRING); required binary end (STRING);
        required int32 day (DATE); required fixed_len_byte_array(16) id (UUID);
        required binary more (JSON); }";
    let types = SchemaDescriptor::new(Arc::new(parse_message_type(types).unwrap()));
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    // With Arrow's schema in the file the day is a 64-bit date. Without it, only Parquet's types tell.
    for (is_bare, kept) in [(false, 2..3), (true, 0..5)] {
        let options = ArrowWriterOptions::new().with_parquet_schema(types.clone());
        let options = options.with_skip_arrow_metadata(is_bare);
        let mut writer =
            ArrowWriter::try_new_with_options(Vec::new(), batch.schema(), options).unwrap();
        writer.write(&batch).unwrap();
        folder.write("in.parquet", writer.into_inner().unwrap());
        folder.run("solve in.parquet -d words -o out.parquet", "").exits(0);
        let file =
            SerializedFileReader::new(File::open(folder.path("out.parquet")).unwrap()).unwrap();
        let written = file.metadata().file_metadata().schema_descr();
        for at in kept {
            assert_eq!(types.column(at).logical_type_ref(), written.column(at).logical_type_ref());
        }
    }
    let row = folder.run("solve out.parquet -d words", "").exits(0).out;
    assert!(row.contains("cat,bay,1970-01-02"), "{row}");
}

#[test]
fn damaged_or_piped_parquet_is_refused() {
    let folder = Folder::new();
    folder.run("solve -d words -o a.parquet", PAIRS).exits(0);
    let mut bytes = std::fs::read(folder.path("a.parquet")).unwrap();
    folder.run("solve -d words", &bytes).refuses("not from a pipe");
    folder.write("cut", &bytes[..bytes.len() - 20]);
    folder.run("solve -d words cut", "").refuses("cut: the Parquet file is damaged");
    bytes[5..12].fill(0xff);
    folder.write("torn", bytes);
    folder.run("solve -d words torn", "").refuses("torn: row group 1 is damaged");
    folder
        .run("solve -d words -o b.parquet --none-as NA", PAIRS)
        .refuses("--none-as must be a whole number");
}

#[test]
fn encoded_bytes_do_not_depend_on_threads_or_memory() {
    let folder = Folder::new();
    let rows = (0..150_000).map(|id| format!("cat,{},{id}\n", ["bay", "zzz", "ram"][id % 3]));
    folder.write("pairs", "start,end,id\n".to_owned() + &rows.collect::<String>());
    for name in ["out.parquet", "out.csv.zst", "out.csv.gz"] {
        let [few, many] = ["-j 1 --memory 64M", "-j 3"].map(|flags| {
            folder.run(&format!("solve pairs -d words -o {name} {flags}"), "").exits(0);
            std::fs::read(folder.path(name)).unwrap()
        });
        assert!(few == many, "{name}");
    }
    let again = |name| folder.run(&format!("solve -d words {name}"), "").exits(0).out;
    let expected = again("out.csv.gz");
    assert!(expected.contains(&SOLVED[SOLVED.find(",found").unwrap()..][..24]));
    assert_eq!(expected.lines().count(), 150_001);
    assert!(again("out.parquet") == expected && again("out.csv.zst") == expected);
}
