//! Renders each [`Column`] of an answer, for every format.

use super::answers::Answer;
use crate::base::cells::{AddedColumn, CellType, CellWriter, needs_no_escape};
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::engine::solver::Solver;
use crate::engine::terms::{AnswerNeeds, Column, Reason, Status};

/// Which columns are written about a pair, and how.
#[derive(Clone, Debug)]
pub(crate) struct ColumnSettings {
    pub(crate) columns: Vec<Column>,
    /// For `hops` and `length`.
    pub(crate) none_as: String,
    pub(crate) upper: bool,
    /// Between the words of `path`.
    pub(crate) separator: String,
}

impl ColumnSettings {
    pub(crate) fn new(columns: &[Column]) -> Self {
        Self {
            columns: columns.to_vec(),
            none_as: String::new(),
            upper: false,
            separator: " ".into(),
        }
    }
}

pub(crate) struct ColumnRenderer {
    solver: Solver,
    needs: AnswerNeeds,
    pub(crate) choice: ColumnSettings,
    is_separator_plain: bool,
}

impl ColumnRenderer {
    pub(crate) fn new(solver: &Solver, choice: &ColumnSettings) -> Result<Self> {
        refuse_repeats(&choice.columns)?;
        solver.dictionary().case().check_upper(choice.upper)?;
        let is_separator_plain =
            needs_no_escape(&choice.separator) && !choice.separator.contains('\n');
        Ok(Self {
            solver: solver.clone(),
            needs: solver.needs(&choice.columns)?,
            choice: choice.clone(),
            is_separator_plain,
        })
    }

    pub(crate) fn needs(&self) -> AnswerNeeds {
        self.needs
    }

    pub(crate) fn columns(&self) -> Vec<AddedColumn> {
        let describe = |column: &Column| {
            let of_kind = |kind| AddedColumn::new(column.name(), kind);
            match column {
                Column::Status => {
                    of_kind(CellType::Name(Status::ALL.iter().map(|it| it.name()).collect()))
                }
                Column::Hops | Column::Length => AddedColumn {
                    none_as: self.choice.none_as.clone(),
                    ..of_kind(CellType::Integer)
                },
                Column::Count => of_kind(CellType::Numeral),
                Column::Path | Column::Reason => of_kind(CellType::Text),
                Column::Rarity => of_kind(CellType::Integer),
                Column::Ladder => of_kind(CellType::List),
            }
        };
        self.choice.columns.iter().map(describe).collect()
    }

    #[inline]
    pub(crate) fn write(&self, answer: &Answer, out: &mut (impl CellWriter + ?Sized)) {
        self.write_with_reason(answer, None, out);
    }

    /// The same for a row that may be invalid.
    #[inline]
    pub(crate) fn write_with_reason(
        &self,
        answer: &Answer,
        reason: Option<Reason>,
        out: &mut (impl CellWriter + ?Sized),
    ) {
        for &column in &self.choice.columns {
            match column {
                Column::Reason => match reason {
                    Some(reason) => out.text(reason.name()),
                    None => out.null(),
                },
                _ if write_outcome(column, answer.status(), answer.hops(), out) => {}
                Column::Count => match answer.count() {
                    Some(count) if count.to_u64().is_none() => out.numeral(&count.to_string()),
                    count => out.integer_or_null(count.and_then(|count| count.to_u64())),
                },
                Column::Path => {
                    let are_words_plain = answer.push_path(
                        &self.solver.index().ladder_writer(self.choice.upper),
                        self.choice.separator.as_bytes(),
                        out.open_text(),
                    );
                    out.close_text(are_words_plain && self.is_separator_plain);
                }
                Column::Rarity => out.integer_or_null(answer.rarity().map(u64::from)),
                Column::Ladder if self.choice.upper => {
                    let case = self.solver.dictionary().case();
                    let capitals: Vec<String> =
                        answer.words().map(|it| case.capitals(it)).collect();
                    out.list(&mut capitals.iter().map(String::as_str));
                }
                Column::Ladder => out.list(&mut answer.words()),
                Column::Status | Column::Hops | Column::Length => {}
            }
        }
    }
}

pub(crate) fn refuse_repeats(columns: &[impl PartialEq + std::fmt::Display]) -> Result<()> {
    match columns.iter().enumerate().find(|&(at, column)| columns[..at].contains(column)) {
        Some((_, column)) => Err(Error::setting(message!(["columns"], " names {column} twice"))),
        None => Ok(()),
    }
}

/// Writes the cell if the status and the hops settle it, and says whether they do.
#[inline(always)]
pub(crate) fn write_outcome(
    column: Column,
    status: Status,
    hops: Option<u32>,
    out: &mut (impl CellWriter + ?Sized),
) -> bool {
    match (column, hops.map(u64::from)) {
        (Column::Status, _) => out.name(status as usize),
        (Column::Count, None) => out.integer(0),
        (_, None) => out.null(),
        (Column::Hops, Some(hops)) => out.integer(hops),
        (Column::Length, Some(hops)) => out.integer(hops + 1),
        _ => return false,
    }
    true
}
