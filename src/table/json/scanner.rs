//! Checks JSON and finds the bounds of its values, without converting any.

/// Each level takes a frame of the stack.
pub(super) const MAX_DEPTH: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum JsonError {
    Syntax,
    TooDeep,
}

/// Where a value is.
#[derive(Clone, Copy, Default)]
pub(crate) struct JsonValueSpan {
    pub(super) from: usize,
    pub(super) to: usize,
    /// Whether it is a string with a backslash.
    pub(super) is_escaped: bool,
}

impl JsonValueSpan {
    #[inline(always)]
    pub(crate) fn of(self, text: &[u8]) -> &[u8] {
        &text[self.from..self.to]
    }
}

#[derive(Clone, Copy)]
pub(super) struct JsonScanner<'a> {
    pub(super) text: &'a [u8],
    /// The current offset. After an error, the offset of the error.
    pub(super) at: usize,
    /// Whether a value may go on in the next line.
    pub(super) spans_lines: bool,
}

#[inline(always)]
pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

/// The place of the next quote, backslash or control character, or else the end.
#[inline(always)]
pub(super) fn end_of_plain_text(text: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    // A borrow can mark a byte wrongly only after one that is marked rightly.
    let below = |bytes: u64, limit: u64| bytes.wrapping_sub(ONES * limit) & !bytes;
    while let Some(&bytes) = text[at..].first_chunk() {
        let bytes = u64::from_le_bytes(bytes);
        let equal = |byte: u8| below(bytes ^ (ONES * u64::from(byte)), 1);
        let marks = (equal(b'"') | equal(b'\\') | below(bytes, 0x20)) & (ONES << 7);
        if marks != 0 {
            return at + marks.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + text[at..].iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..0x20)).count()
}

impl<'a> JsonScanner<'a> {
    pub(super) fn new(text: &'a [u8], at: usize, spans_lines: bool) -> Self {
        Self { text, at, spans_lines }
    }

    /// Zero at the end.
    #[inline(always)]
    pub(super) fn peek(&self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn peek_token(&mut self) -> u8 {
        loop {
            match self.peek() {
                sign @ b'!'.. => return sign,
                b' ' | b'\t' => self.at += 1,
                b'\n' | b'\r' if self.spans_lines => self.at += 1,
                other => return other,
            }
        }
    }

    #[inline(always)]
    pub(super) fn takes(&mut self, sign: u8) -> bool {
        let is_there = self.peek_token() == sign;
        if is_there {
            self.at += 1;
        }
        is_there
    }

    /// Goes from an opening bracket past its `closer`, with `each` reading between the commas.
    #[inline(always)]
    fn sequence(
        &mut self,
        closer: u8,
        depth: usize,
        mut each: impl FnMut(&mut Self) -> Result<(), JsonError>,
    ) -> Result<(), JsonError> {
        if depth >= MAX_DEPTH {
            return Err(JsonError::TooDeep);
        }
        self.at += 1;
        if self.takes(closer) {
            return Ok(());
        }
        loop {
            each(self)?;
            if !self.takes(b',') {
                return if self.takes(closer) { Ok(()) } else { Err(JsonError::Syntax) };
            }
        }
    }

    /// Gives each name and value of the object that starts here, inside `depth` brackets.
    #[inline(always)]
    pub(super) fn object(
        &mut self,
        depth: usize,
        mut member: impl FnMut(JsonValueSpan, JsonValueSpan),
    ) -> Result<(), JsonError> {
        self.sequence(
            b'}',
            depth,
            #[inline(always)]
            |scanner| {
                let name = scanner.member_name()?;
                member(name, scanner.value(depth + 1)?);
                Ok(())
            },
        )
    }

    /// Passes a name and its colon.
    #[inline(always)]
    pub(super) fn member_name(&mut self) -> Result<JsonValueSpan, JsonError> {
        if self.peek_token() != b'"' {
            return Err(JsonError::Syntax);
        }
        let name = self.string()?;
        if self.takes(b':') { Ok(name) } else { Err(JsonError::Syntax) }
    }

    #[inline(always)]
    pub(super) fn value(&mut self, depth: usize) -> Result<JsonValueSpan, JsonError> {
        if self.peek_token() == b'"' {
            return self.string();
        }
        let from = self.at;
        self.other_value(depth)?;
        Ok(JsonValueSpan { from, to: self.at, is_escaped: false })
    }

    fn other_value(&mut self, depth: usize) -> Result<(), JsonError> {
        match self.peek() {
            b'{' => self.object(depth, |_, _| {}),
            b'[' => self.sequence(b']', depth, |scanner| scanner.value(depth + 1).map(drop)),
            b't' => self.literal(b"true"),
            b'f' => self.literal(b"false"),
            b'n' => self.literal(b"null"),
            // These are not JSON, but Python writes them.
            b'N' => self.literal(b"NaN"),
            b'I' => self.literal(b"Infinity"),
            b'-' if self.text.get(self.at + 1) == Some(&b'I') => self.literal(b"-Infinity"),
            _ => self.number(),
        }
    }

    #[inline(always)]
    fn string(&mut self) -> Result<JsonValueSpan, JsonError> {
        let (from, mut is_escaped) = (self.at, false);
        self.at += 1;
        loop {
            self.at = end_of_plain_text(self.text, self.at);
            if self.peek() == b'"' {
                self.at += 1;
                return Ok(JsonValueSpan { from, to: self.at, is_escaped });
            }
            self.escape()?;
            is_escaped = true;
        }
    }

    fn escape(&mut self) -> Result<(), JsonError> {
        self.at += match self.text[self.at..] {
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
            [b'\\', b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(u8::is_ascii_hexdigit) => 6,
            _ => return Err(JsonError::Syntax),
        };
        Ok(())
    }

    fn literal(&mut self, word: &[u8]) -> Result<(), JsonError> {
        self.text[self.at..]
            .starts_with(word)
            .then(|| self.at += word.len())
            .ok_or(JsonError::Syntax)
    }

    fn number(&mut self) -> Result<(), JsonError> {
        self.skips(b"-");
        if !self.skips(b"0") {
            self.digits()?;
        }
        if self.skips(b".") {
            self.digits()?;
        }
        if self.skips(b"eE") {
            self.skips(b"+-");
            self.digits()?;
        }
        Ok(())
    }

    #[inline]
    fn skips(&mut self, one_of: &[u8]) -> bool {
        let is_there = one_of.iter().any(|&byte| byte == self.peek());
        self.at += usize::from(is_there);
        is_there
    }

    fn digits(&mut self) -> Result<(), JsonError> {
        let count = self.text[self.at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        if count > 0 { Ok(()) } else { Err(JsonError::Syntax) }
    }
}
