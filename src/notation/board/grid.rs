//! Rows, in which a card's place in its line gives its column.

use super::entries::Entry;
use super::shape::shows_gaps;
use super::sheet::{CardLine, Sheet};
use crate::Card;
use crate::notation::ParseError;
use crate::notation::words::Word;

/// What a row has in each column, up to its last entry. `None` is a gap that has no mark.
type Row<'a> = Vec<Option<&'a Entry>>;

pub struct Grid<'a> {
    rows: Vec<Row<'a>>,
    width: usize,
    /// What placed the entries, unless their order alone did.
    ruler: Option<Ruler>,
}

/// Where each column lies: its field in delimited text, and otherwise its centre in half characters.
struct Ruler {
    marks: Vec<usize>,
    is_delimited: bool,
}

impl Ruler {
    fn through<'a>(words: impl Iterator<Item = &'a Word> + Clone) -> Self {
        let is_delimited = words.clone().is_sorted_by(|left, right| left.field < right.field);
        let blank = Self { marks: Vec::new(), is_delimited };
        Self { marks: words.map(|word| blank.measure(word)).collect(), ..blank }
    }

    /// A first row lacks an entry wherever a column is empty, so it must reach across the table.
    fn of_first_row(row: &CardLine, width: usize, may_guess: bool) -> Option<Self> {
        let ruler = Self::through(row.entries.iter().map(|entry| &entry.word));
        let (&[first, .., last], step) = (&ruler.marks[..], ruler.step()) else { return None };
        let is_across = last - first == step * (width - 1) || ruler.is_delimited && first == 0;
        let evenly = (0..width).map(|index| first + index * step).collect();
        let is_full = row.entries.len() == width;
        let marks = if is_full { ruler.marks } else { evenly };
        (is_full || is_across || may_guess).then_some(Self { marks, ..ruler })
    }

    fn measure(&self, word: &Word) -> usize {
        if self.is_delimited { word.field } else { word.start + word.end }
    }

    fn step(&self) -> usize {
        let least = self.marks.windows(2).map(|pair| pair[1] - pair[0]).min();
        least.filter(|_| !self.is_delimited).unwrap_or(1)
    }

    fn place_row<'a>(&self, line: &'a CardLine) -> Option<Row<'a>> {
        let (mut row, mut end) = (Row::new(), None);
        for entry @ Entry { word, .. } in &line.entries {
            let is_near = |mark: &usize| 2 * mark.abs_diff(self.measure(word)) < self.step();
            // To skip a column takes room for a card. Tens push a row along without leaving any.
            let has_room = end.is_none_or(|end| 2 * (word.start - end) >= self.step());
            let may_be_next = |&at: &usize| at == row.len() || at > row.len() && has_room;
            row.resize(self.marks.iter().position(is_near).filter(may_be_next)?, None);
            row.push(Some(entry));
            end = Some(word.end);
        }
        Some(row)
    }

    /// A ten that stands in line is still one character off the centre of a header's digit.
    fn is_off(&self, row: &Row) -> bool {
        let mut pairs = row.iter().zip(&self.marks);
        pairs.any(|(at, mark)| at.is_some_and(|at| mark.abs_diff(self.measure(&at.word)) > 2))
    }

    fn place(self, lines: &[CardLine]) -> Option<Grid<'_>> {
        let rows = lines.iter().map(|line| self.place_row(line)).collect::<Option<_>>()?;
        Some(Grid { rows, width: self.marks.len(), ruler: Some(self) })
    }
}

impl<'a> Grid<'a> {
    /// The grid, if the text shows the column of every entry. A guess sets the rows from the left.
    pub fn find(lines: &'a [CardLine], sheet: &Sheet, may_guess: bool) -> Option<Self> {
        let (header, width) = (sheet.header.as_deref(), sheet.width());
        let is_full = |line: &CardLine| line.entries.len() == width;
        let are_full = lines.iter().all(is_full);
        let first_row = |may_guess| Ruler::of_first_row(lines.first()?, width, may_guess);
        // A web page shrinks runs of blanks, so rows that show no gap may have lost theirs, unless
        // a header shows that the blanks are still there.
        let by = |ruler: Ruler, is_header: bool| {
            let is_intact = ruler.is_delimited || is_header && ruler.step() > 4;
            ruler.place(lines).filter(|it| is_intact || it.skips_columns() || may_guess && are_full)
        };
        let in_order = |is_allowed: bool| {
            let rows = lines.iter().map(|line| line.entries.iter().map(Some).collect()).collect();
            let fits = lines.iter().all(|line| line.entries.len() <= width);
            (is_allowed && fits).then_some(Self { rows, width, ruler: None })
        };
        // Marks in the first row alone may stand for empty columns, above gaps that are blank.
        let has_full_second = header.is_some() && lines.get(1).is_some_and(is_full);
        let marks_gaps = lines.iter().skip(usize::from(!has_full_second)).any(CardLine::marks_gap);
        (header.and_then(|header| by(Ruler::through(header.iter()), true)))
            .or_else(|| by(first_row(false)?, false))
            .or_else(|| in_order(marks_gaps && is_full(&lines[0]) || are_full))
            .or_else(|| first_row(true).filter(|_| may_guess)?.place(lines))
            .or_else(|| in_order(may_guess && (!shows_gaps(lines) || lines[0].marks_gap())))
    }

    /// The columns above which the entries of a top row stand, counting on evenly past the last.
    pub fn slots_of(&self, entries: &[Entry]) -> Option<Vec<usize>> {
        let ruler @ Ruler { marks, .. } = self.ruler.as_ref()?;
        let (span, steps) = (marks.last()? - marks[0], marks.len() - 1);
        let slot_of = |place: usize| (place * steps + span / 2).checked_sub(marks[0] * steps);
        let slots = entries.iter().map(|at| slot_of(ruler.measure(&at.word))?.checked_div(span));
        slots.collect::<Option<Vec<_>>>().filter(|slots| slots.is_sorted_by(|a, b| a < b))
    }

    /// Whether spaces or tabs placed the entries. A paste may change those, unlike commas or bars.
    pub fn rests_on_blanks(&self) -> bool {
        let has_tabs = self.rows.iter().flatten().flatten().any(|at| at.word.follows_tab());
        self.ruler.as_ref().is_some_and(|ruler| !ruler.is_delimited || has_tabs)
    }

    /// Why the cards of some short row may belong in other columns than its blanks put them in.
    pub fn doubt(&self, sheet: &Sheet) -> Option<String> {
        let marks_gaps = self.rows.iter().skip(1).flatten().flatten().any(|at| at.card.is_none());
        let is_frail = self.rests_on_blanks() && (self.skips_columns() || !marks_gaps);
        let ruler = self.ruler.as_ref().filter(|_| is_frail);
        // One indent shows that all are still there, and so does the margin of a drawing.
        let has_indent = self.rows.iter().any(|row| matches!(row[..], [None, ..]))
            || sheet.is_drawing && sheet.header.iter().any(|header| header[0].start > 0);
        let short = || self.rows.iter().filter(|row| row.iter().flatten().count() < self.width);
        let (row, cause) = match short().find(|row| ruler.is_some_and(|ruler| ruler.is_off(row))) {
            Some(row) => (row, "is out of line, as when T is replaced by 10"),
            None if !is_frail || has_indent => return None,
            None => (short().find(|row| row.len() < self.width)?, "may have lost its indent"),
        };
        let advice = "so its cards may belong in other columns: mark each gap with \"-\"";
        Some(format!("line {} {cause}, {advice}", row.last()?.as_ref()?.word.line))
    }

    fn skips_columns(&self) -> bool {
        self.rows.iter().flatten().any(Option::is_none)
    }

    /// Whether some row has a gap before a card.
    pub fn has_gap(&self) -> bool {
        self.rows.iter().any(|row| !row.iter().is_sorted_by_key(is_vacant))
    }

    /// Whether some row has a gap between two cards, which no indent or bullet explains.
    pub fn has_inner_gap(&self) -> bool {
        let mut rows = self.rows.iter().map(|row| row.iter().map(is_vacant));
        rows.any(|vacant| !vacant.skip_while(|&is_vacant| is_vacant).is_sorted())
    }

    pub fn columns(&self) -> Result<Vec<Vec<Card>>, ParseError> {
        let mut columns = vec![Vec::new(); self.width];
        for (depth, row) in self.rows.iter().enumerate() {
            for ((entry, column), number) in row.iter().zip(&mut columns).zip(1..) {
                let Some(Entry { card: Some(card), word }) = entry else { continue };
                if column.len() < depth {
                    return Err(word.fault(format!("{card} is below a gap in column {number}")));
                }
                column.push(*card);
            }
        }
        Ok(columns)
    }
}

fn is_vacant(place: &Option<&Entry>) -> bool {
    place.is_none_or(|entry| entry.card.is_none())
}
