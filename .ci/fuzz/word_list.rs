//! Any bytes as a word list: the words are sorted, distinct, and their own normal forms.
#![no_main]

use std::io::Cursor;

use wordladder::{Dictionary, DictionaryReader, Input, WordListFormat};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [flags, bytes @ ..] = data else { return };
    let format = WordListFormat::ALL.get(usize::from(flags % 8)).copied();
    let reader = DictionaryReader::default().dict_format(format).plain_words(flags & 8 > 0);
    let Ok(words) = reader.read(Input::new("list", Cursor::new(bytes.to_vec()))) else { return };
    assert!(
        words.words().is_sorted_by(|a, b| a < b) && words.words().all(|word| words.contains(word))
    );
    assert!(Dictionary::from_words(words.words()).unwrap().words().eq(words.words()));
});
