//! Arrow and Parquet, and the outputs that are encoded in parallel.
#![cfg(feature = "parquet")]

use std::fs::File;
use std::sync::Arc;

use arrow_array::builder::{ListBuilder, StringBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::{Int8Type, Int32Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, BinaryArray, Date32Array, Date64Array, DictionaryArray, FixedSizeBinaryArray,
    Int8Array, Int64Array, LargeStringArray, NullArray, RecordBatch, RecordBatchIterator,
    StringArray, StringViewArray, StructArray, TimestampMicrosecondArray,
};
use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::arrow::arrow_writer::{ArrowWriter, ArrowWriterOptions};
use parquet::basic::ColumnOrder;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::SchemaDescriptor;
use wordladder::{ArrowSink, Batch, Format, Input, OutputFormat};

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
    folder.write("begun", "PAR1");
    folder.run("words -d words begun", "").refuses("begun: the Parquet file is damaged");
    folder.write("joined", bytes.repeat(2));
    folder.run("solve -d words joined", "").refuses("it is several files joined");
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

fn texts(texts: &[&str]) -> ArrayRef {
    Arc::new(StringArray::from(texts.to_vec()))
}

fn parquet_of(batch: &RecordBatch, group_rows: usize) -> Vec<u8> {
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(group_rows));
    let mut writer =
        ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

fn reader_of(folder: &Folder, name: &str) -> ParquetRecordBatchReaderBuilder<File> {
    ParquetRecordBatchReaderBuilder::try_new(File::open(folder.path(name)).unwrap()).unwrap()
}

#[test]
fn row_groups_of_any_size_are_kept_and_their_chunks_are_copied() {
    let (folder, rows) = (Folder::new(), 400_000);
    let starts = StringArray::from_iter_values((0..rows).map(|row| ["cat", "may", "zzz"][row % 3]));
    let columns: [(_, ArrayRef); 3] = [
        ("start", Arc::new(starts)),
        ("end", texts(&vec!["bay"; rows])),
        ("id", Arc::new(Int64Array::from_iter_values(0..rows as i64))),
    ];
    folder.write("in", parquet_of(&RecordBatch::try_from_iter(columns).unwrap(), 399_000));
    let solve = "solve in -d words --columns status,hops,path,ladder";
    // Under the small cap, the added pages wait in a temporary file.
    folder.run(&format!("{solve} -o few.parquet -j 1 --memory 48M"), "").exits(0);
    folder.run(&format!("{solve} -o many.parquet -j 3"), "").exits(0);
    let bytes = |name| std::fs::read(folder.path(name)).unwrap();
    assert!(bytes("few.parquet") == bytes("many.parquet"));

    let own_chunks = |name| {
        let (reader, bytes) = (reader_of(&folder, name), bytes(name));
        let chunks = reader.metadata().row_groups().iter().flat_map(|it| &it.columns()[..3]);
        let ranges = chunks.map(|chunk| chunk.byte_range());
        ranges.map(|(at, size)| bytes[at as usize..][..size as usize].to_vec()).collect::<Vec<_>>()
    };
    assert!(own_chunks("in").len() == 6 && own_chunks("in") == own_chunks("few.parquet"));
    let expected = folder.run(&format!("{solve},length"), "").exits(0).out;
    let again = folder.run("solve few.parquet -d words --columns length", "").exits(0).out;
    assert!(again == expected);
}

#[test]
fn words_are_read_alike_from_dictionaries_and_from_plain_pages() {
    let (folder, rows) = (Folder::new(), 3000);
    // The second row group has only nulls, and the third outgrows a small dictionary.
    let start = |row: usize| match (row / 1000, row % 5) {
        (1, _) | (_, 0) => None,
        (2, 1) => Some(format!("w{row}")),
        (_, at) => Some(["", "cat", "MAY", "", "zzz"][at].to_owned()),
    };
    let starts = Arc::new(StringArray::from_iter((0..rows).map(start))) as ArrayRef;
    let pairs = [("start", starts), ("end", texts(&vec!["bay"; rows]))];
    let pairs = RecordBatch::try_from_iter(pairs).unwrap();
    for dictionary_bytes in [1 << 20, 100] {
        let properties = WriterProperties::builder()
            .set_max_row_group_row_count(Some(1000))
            .set_write_batch_size(50)
            .set_dictionary_page_size_limit(dictionary_bytes);
        let mut writer =
            ArrowWriter::try_new(Vec::new(), pairs.schema(), Some(properties.build())).unwrap();
        writer.write(&pairs).unwrap();
        folder.write("in", writer.into_inner().unwrap());
        folder.run("solve in -d words -o out.parquet", "").exits(0);
        let expected = folder.run("solve in -d words --columns status,hops,path,length", "").out;
        assert_eq!(expected.matches("MAY,bay,found,1,may bay,2").count(), 400);
        folder.run("solve out.parquet -d words --columns length", "").prints(&expected);
        assert_eq!(
            reader_of(&folder, "out.parquet").schema().field(0).data_type(),
            &DataType::Utf8
        );
    }
}

#[test]
fn ordered_categories_from_arrow_keep_their_order() {
    let (folder, solver) = (Folder::new(), small_solver());
    let names: Vec<String> = (0..127).rev().map(|number| format!("level {number}")).collect();
    let keys = Int8Array::from(vec![Some(126), None, Some(5)]);
    let levels = DictionaryArray::new(keys, Arc::new(StringArray::from(names.clone())));
    let level = Field::new("level", levels.data_type().clone(), true).with_dict_is_ordered(true);
    let table = |last: Field, array: ArrayRef| {
        let words = ["start", "end"].map(|name| Field::new(name, DataType::Utf8, false));
        let schema = Arc::new(Schema::new([&words[..], &[last]].concat()));
        let arrays = vec![texts(&["cat"; 3]), texts(&["bay"; 3]), array];
        let batch = RecordBatch::try_new(schema.clone(), arrays).unwrap();
        let batches = [batch.slice(0, 1), batch.slice(1, 2)].map(Ok);
        Input::from_batches("table", RecordBatchIterator::new(batches, schema))
    };
    let write = |input| {
        let batch = Batch::new(&solver).format(OutputFormat::default().format(Format::Parquet));
        batch.solve(input, File::create(folder.path("out")).unwrap())
    };
    let flat = || table(level.clone(), Arc::new(levels.clone()));
    write(flat().then(flat())).unwrap();
    let batch = reader_of(&folder, "out").build().unwrap().next().unwrap().unwrap();
    assert_eq!(batch.schema().field(2).dict_is_ordered(), Some(true));
    let written = batch["level"].as_dictionary::<Int32Type>();
    assert!(written.values().as_string::<i32>().iter().flatten().eq(&names));
    assert_eq!(written.keys().iter().collect::<Vec<_>>(), [Some(126), None, Some(5)].repeat(2));

    let inside = StructArray::from(vec![(Arc::new(level), Arc::new(levels) as ArrayRef)]);
    let task = Field::new("task", inside.data_type().clone(), true);
    let error = write(table(task, Arc::new(inside))).unwrap_err().to_string();
    assert!(error.contains("\"task\"") && error.contains("order"), "{error}");
}

#[test]
fn floats_declare_the_order_that_old_readers_know() {
    let folder = Folder::new();
    folder.run("solve -d words -o a.parquet", r#"{"start":"cat","end":"bay","x":0.5}"#).exits(0);
    let footer = reader_of(&folder, "a.parquet").metadata().file_metadata().clone();
    let is_known = |order: &ColumnOrder| matches!(order, ColumnOrder::TYPE_DEFINED_ORDER(_));
    assert_eq!(footer.column_orders().unwrap().iter().filter(|it| is_known(it)).count(), 6);
}

#[test]
fn a_later_file_may_have_nulls_where_the_first_allows_none() {
    let folder = Folder::new();
    for (name, id) in [("a", Some(1)), ("b", None)] {
        let id = Arc::new(Int64Array::from(vec![id])) as _;
        let columns = [("start", texts(&["cat"])), ("end", texts(&["bay"])), ("id", id)];
        folder.write(name, parquet_of(&RecordBatch::try_from_iter(columns).unwrap(), 9));
    }
    folder.write("c", "id,end,start\n3,may,cat\n");
    folder.run("solve a b -d words --columns hops -o out.parquet", "").exits(0);
    folder
        .run("solve out.parquet -d words --columns length", "")
        .prints("start,end,id,hops,length\ncat,bay,1,3,4\ncat,bay,,3,4\n");
    folder.run("solve a c -d words -o out.parquet", "").refuses("\"id\" is text here, and Int64");
}

#[test]
fn parts_keep_their_types_and_one_file_has_the_widest() {
    let (folder, pair) = (Folder::new(), [("start", texts(&["cat"])), ("end", texts(&["bay"]))]);
    let narrow = vec![("id", Arc::new(arrow_array::Int32Array::from(vec![1])) as ArrayRef)];
    let wide = vec![("area", texts(&["x"])), ("id", Arc::new(Int64Array::from(vec![1 << 40])))];
    for (name, own) in [("a", narrow), ("b", wide)] {
        let batch = RecordBatch::try_from_iter(pair.iter().cloned().chain(own)).unwrap();
        folder.write(name, parquet_of(&batch, 9));
    }
    let types = |name: &str| -> Vec<String> {
        let reader = reader_of(&folder, name);
        reader.schema().fields()[2..]
            .iter()
            .map(|it| format!("{} {}", it.name(), it.data_type()))
            .collect()
    };
    folder.run("solve a b -d words --columns hops -o out/", "").exits(0);
    assert_eq!(types("out/a"), ["id Int32", "hops Int64"]);
    assert_eq!(types("out/b"), ["area Utf8", "id Int64", "hops Int64"]);
    folder.run("solve a b -d words --columns hops -o all.parquet", "").exits(0);
    assert_eq!(types("all.parquet"), ["id Int64", "area Utf8", "hops Int64"]);
    folder
        .run("solve all.parquet -d words --columns length", "")
        .prints("start,end,id,area,hops,length\ncat,bay,1,,3,4\ncat,bay,1099511627776,x,3,4\n");
}

#[test]
fn a_file_may_lack_a_column_of_categories() {
    let (folder, pair) = (Folder::new(), [("start", texts(&["cat"])), ("end", texts(&["bay"]))]);
    let levels = arrow_array::DictionaryArray::<arrow_array::types::Int32Type>::from_iter(["easy"]);
    let columns = pair.iter().cloned().chain([("level", Arc::new(levels) as ArrayRef)]);
    folder.write("a", parquet_of(&RecordBatch::try_from_iter(columns).unwrap(), 9));
    folder.write("b", parquet_of(&RecordBatch::try_from_iter(pair).unwrap(), 9));
    folder.run("solve a b -d words --columns hops -o all.parquet", "").exits(0);
    folder
        .run("solve all.parquet -d words --columns length", "")
        .prints("start,end,level,hops,length\ncat,bay,easy,3,4\ncat,bay,,3,4\n");
}

#[test]
fn numbers_of_a_later_file_never_become_text() {
    let folder = Folder::new();
    for (name, value) in [("null", "null"), ("number", "7"), ("text", "\"a\"")] {
        folder.write(name, format!(r#"{{"start":"cat","end":"bay","x":{value}}}"#));
    }
    let solve = |files: &str| folder.run(&format!("solve {files} -d words -o all.parquet"), "");
    for (files, data_type) in [("null number", "Int64"), ("null", "Utf8"), ("null text", "Utf8")] {
        solve(files).exits(0);
        let reader = reader_of(&folder, "all.parquet");
        assert_eq!(reader.schema().field(2).data_type().to_string(), data_type);
    }
    solve("text number").refuses("number: the column \"x\" is Int64 here, and text in an earlier");
}

#[test]
fn an_exact_name_is_matched_before_one_in_another_case() {
    let folder = Folder::new();
    folder.write("a", "start,end,n\ncat,bay,1\n");
    folder.write("b", "start,end,N,n\ncat,bay,big,2\n");
    folder
        .run("solve a b -d words --columns hops", "")
        .prints("start,end,n,N,hops\ncat,bay,1,,3\ncat,bay,2,big,3\n");
}

#[test]
fn words_stored_as_bytes_are_read_as_utf_8() {
    let solver = small_solver();
    let bytes = |words: [&[u8]; 2]| batches_of(Arc::new(BinaryArray::from(words.to_vec())));
    let out = solved(&Batch::new(&solver), bytes([b"cat", "máy".as_bytes()]));
    assert!(out.contains("\ncat,bay,found,3,") && out.contains("\nmáy,bay,found,2,"), "{out}");
    let error = Batch::new(&solver).solve(bytes([b"cat", b"m\xe1y"]), std::io::sink()).unwrap_err();
    assert!(error.to_string().contains("\"start\" has bytes that are not UTF-8"), "{error}");
}

#[test]
fn a_number_reaches_into_a_list() {
    let (folder, mut pairs) = (Folder::new(), ListBuilder::new(StringBuilder::new()));
    pairs.append_value([Some("cat"), Some("bay")]);
    pairs.append_value([Some("c\"t")]);
    pairs.append_null();
    pairs.append_value([Some("may"), None]);
    let batch = RecordBatch::try_from_iter([("pair", Arc::new(pairs.finish()) as _)]).unwrap();
    folder.write("in", parquet_of(&batch, 9));
    let rows = [
        r#"["cat","bay"],"hops":3"#,
        r#"["c\"t"],"hops":null"#,
        r#"null,"hops":null"#,
        r#"["may",null],"hops":null"#,
    ];
    folder
        .run("solve in -d words --start pair.0 --end pair.1 --columns hops --format jsonl", "")
        .prints(&rows.map(|row| format!("{{\"pair\":{row}}}\n")).concat());
}

#[test]
fn parquet_that_is_compressed_as_a_whole_is_read_back() {
    let folder = Folder::new();
    let read = |name: &str| {
        folder.run(&format!("solve -d words -o {name}"), PAIRS).exits(0);
        folder.run(&format!("solve -d words {name}"), "").exits(0).out
    };
    let plain = read("x.parquet");
    assert!(plain.contains("cat mat may bay"));
    assert_eq!([read("x.parquet.gz"), read("x.parquet.zst")], [plain.as_str(); 2]);
}

#[test]
fn a_changed_byte_anywhere_is_an_error_or_a_result() {
    let (folder, solver) = (Folder::new(), small_solver());
    let columns = [("start", texts(&["cat"])), ("end", texts(&["bay"])), ("note", texts(&["x"]))];
    let sound = parquet_of(&RecordBatch::try_from_iter(columns).unwrap(), 9);
    let batch = Batch::new(&solver).format(OutputFormat::default().format(Format::Parquet));
    let is_refused = |at: &usize| {
        let mut bytes = sound.clone();
        bytes[*at] ^= [0x01, 0x7f, 0xff][at % 3];
        folder.write("in", bytes);
        batch.solve(Input::open_table(folder.path("in")).unwrap(), std::io::sink()).is_err()
    };
    assert!((0..sound.len()).filter(is_refused).count() > sound.len() / 4);
}

/// In a footer, `0x16` and twice a number is a count that follows the field before it.
#[test]
fn counts_of_rows_that_disagree_are_damage() {
    let (folder, rows) = (Folder::new(), 53);
    let columns = [("start", "cat"), ("end", "bay"), ("note", "tag")];
    let batch = RecordBatch::try_from_iter(columns.map(|it| (it.0, texts(&vec![it.1; rows]))));
    let sound = parquet_of(&batch.unwrap(), 30);
    let places = |count: u8| {
        let is_count = |&at: &usize| sound[at - 1] == 0x16 && sound[at] == 2 * count;
        Vec::from_iter((1..sound.len()).filter(is_count))
    };
    let (file, second) = (places(53), places(23));
    assert_eq!((file.len(), second.len()), (1, 4), "the file's, three chunks' and the group's");
    let refuses = |changes: &[(usize, u8)]| {
        let mut bytes = sound.clone();
        changes.iter().for_each(|&(at, byte)| bytes[at] = byte);
        folder.write("in", bytes);
        for output in ["out.csv", "out.parquet"] {
            let ran = folder.run(&format!("solve in -d words -o {output}"), "");
            ran.refuses("in: ").says("damaged");
        }
    };
    for &at in file.iter().chain(&second) {
        [0, 1, 2 * 22, 2 * 24].into_iter().for_each(|byte| refuses(&[(at, byte)]));
    }
    refuses(&[(file[0], 2 * 30), (second[3], 0)]);
    for rows in [22, 24] {
        let all = second.iter().map(|&at| (at, 2 * rows)).chain([(file[0], 2 * (30 + rows))]);
        refuses(&Vec::from_iter(all));
    }
    // The copied column's page is the last that counts the second group's values.
    let page = sound.windows(3).rposition(|bytes| bytes == [0x2c, 0x15, 2 * 23]).unwrap();
    refuses(&[(page + 2, 2 * 22)]);
}

/// Spark 4 wrote these files, the legacy ones with both of its rebase modes set to `LEGACY`.
fn spark_folder() -> Folder {
    let folder = Folder::new();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/spark")).unwrap() {
        let path = file.unwrap().path();
        folder.write(path.file_stem().unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
    }
    folder
}

#[test]
fn sparks_variants_and_intervals_are_only_copied() {
    let folder = spark_folder();
    let variants = "\"v\" holds variants";
    let intervals = "\"wait\" holds intervals";
    for (file, problem) in
        [("variant-bare", variants), ("variant-nested", variants), ("interval", intervals)]
    {
        folder.run(&format!("solve {file} -d words"), "").refuses(problem);
        folder.run(&format!("solve {file} {file} -d words -o out.parquet"), "").exits(0);
        folder.run("solve out.parquet -d words --format json", "").refuses(problem);
    }
    folder.run("check variant-bare --answer v -d words -o out.parquet", "").refuses(variants);
}

#[test]
fn sparks_legacy_dates_are_never_taken_for_others() {
    let folder = spark_folder();
    let solve = |rest: &str| folder.run(&format!("solve -d words --columns hops {rest}"), "");
    let has = |file, cells| assert!(solve(file).exits(0).out.contains(cells), "{file}");
    has("legacy-modern", "1582-10-15,\"[\"\"1900-01-01T00:00:00Z\"\"]\"");
    has("ancient", "1000-01-01,\"[\"\"1500-01-01T00:00:00Z\"\"]\"");
    has("legacy-ntz", "1500-01-01T00:00:00");
    let (day, instant) = ("\"day\" has a day before 1582", "\"times\" has a day before 1582");
    for (file, problem) in
        [("legacy-day", day), ("legacy-instant", instant), ("legacy-micros", instant)]
    {
        solve(file).refuses(problem);
        // The output is still marked as legacy.
        solve(&format!("{file} {file} -o out.parquet")).exits(0);
        solve("out.parquet").refuses(problem);
        solve(&format!("ancient {file} -o out.parquet")).refuses(problem);
    }
    solve("legacy-modern ancient -o out.parquet").refuses(day);
    solve("ancient legacy-modern -o out.parquet").exits(0);
    has("out.parquet", "1000-01-01");

    let ancient = std::fs::read(folder.path("ancient")).unwrap();
    let at = ancient.windows(5).position(|bytes| bytes == b"4.3.0").unwrap();
    let key = ancient.windows(13).position(|bytes| bytes == b"spark.version").unwrap();
    for (at, text, problem) in [(at, "2.4.8", day), (at, "3.0.3", instant), (key, "other", day)] {
        folder.write("older", [&ancient[..at], text.as_bytes(), &ancient[at + 5..]].concat());
        solve("older").refuses(problem);
    }
}

#[test]
fn a_file_that_changes_while_it_is_read_is_named() {
    let (folder, solver) = (Folder::new(), small_solver());
    let columns = [("start", texts(&["cat"; 2])), ("end", texts(&["bay"; 2]))];
    folder.write("in", parquet_of(&RecordBatch::try_from_iter(columns).unwrap(), 1));
    /// Changes the input at the first write, when there are still columns to copy.
    struct Toucher(File);
    impl std::io::Write for Toucher {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.set_modified(std::time::UNIX_EPOCH).map(|()| bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let out = Toucher(File::options().write(true).open(folder.path("in")).unwrap());
    let batch = Batch::new(&solver).format(OutputFormat::default().format(Format::Parquet));
    let error =
        batch.solve(Input::open_table(folder.path("in")).unwrap(), out).unwrap_err().to_string();
    assert!(error.contains("in: ") && error.contains("changed while it was read"), "{error}");
}

#[test]
fn endless_dates_are_not_written_as_numbers() {
    let folder = Folder::new();
    let columns: [(_, ArrayRef); 4] = [
        ("start", texts(&["cat"])),
        ("end", texts(&["bay"])),
        ("since", Arc::new(Date32Array::from(vec![-i32::MAX]))),
        ("until", Arc::new(TimestampMicrosecondArray::from(vec![i64::MAX]))),
    ];
    folder.write("in", parquet_of(&RecordBatch::try_from_iter(columns).unwrap(), 9));
    folder
        .run("solve in -d words --columns hops --verbatim", "")
        .prints("start,end,since,until,hops\ncat,bay,-infinity,infinity,3\n");
}
