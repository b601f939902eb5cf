//! Floats for a paper in two columns. They need no package.
//!
//! A table takes a column if it fits one, and else the page's width. What is wider still is cut
//! into blocks of columns, and what is too long for a page goes on in further floats.

mod text;

use text::{escape, letter_width, widest_word, width};

use super::table::{Cell, Marked, Table, one_line};
use super::wrap;

/// These give way to booktabs, and let the table compile without it.
const SETTINGS: &str = concat!(
    r"\centering\small\setlength\tabcolsep{4pt}",
    "\n",
    r"\providecommand\toprule{\hline}\providecommand\midrule{\hline}\providecommand\bottomrule{\hline}"
);

/// The measures of ACL's style, in points. A float leaves a tenth of the page's height free.
pub(crate) const COLUMN_POINTS: f32 = 218.0;
const PAGE_POINTS: f32 = 454.0;
const HEIGHT: f32 = 630.0;
const LINE: f32 = 12.0;
const BETWEEN_COLUMNS: f32 = 8.0;
/// The number of lines that a tabular's rules and the space after it take.
const RULES: usize = 3;
/// The number of floats after which pages are filled, since LaTeX can hold only so many.
const MOST_WAITING: usize = 12;

/// A table with each cell cut into lines.
struct Layout<'a> {
    table: &'a Table,
    /// By row and column.
    lines: Vec<Vec<Vec<String>>>,
    blocks: Vec<Vec<usize>>,
    room: f32,
    fits: bool,
}

impl<'a> Layout<'a> {
    /// If the rows' `names` have only a share of the room, they take several lines where they need
    /// to. So do other long texts then, and the headers over narrow columns.
    fn new(table: &'a Table, room: f32, names: Option<f32>) -> Self {
        let cut = |marked: &Marked, most: f32| match &marked.cell {
            Cell::Text(text) if names.is_some() => wrap(&one_line(text), most, letter_width),
            cell => vec![cell.show(one_line)],
        };
        let (mut lines, mut widths) = (vec![Vec::new(); table.rows.len()], Vec::new());
        for column in 0..table.rows[0].len() {
            let share =
                if column < table.stub { names.unwrap_or(1.0) / table.stub as f32 } else { 0.3 };
            let mut most = share * room;
            if room == COLUMN_POINTS {
                // Rather than break a word, a table takes the page's width.
                let texts = table.rows.iter().map(|row| row[column].cell.show(one_line));
                most = texts.map(|text| widest_word(&text)).fold(most, f32::max);
            }
            let header = table.rows[0][column].cell.show(one_line);
            let mut widest = widest_word(&header).min(most);
            for (row, lines) in table.rows.iter().zip(&mut lines).skip(1) {
                let own = lines.push_mut(cut(&row[column], most));
                let bold = if row[column].is_best { 1.15 } else { 1.0 };
                widest = own.iter().map(|line| bold * width(line)).fold(widest, f32::max);
            }
            let header = lines[0].push_mut(cut(&table.rows[0][column], widest));
            let widest = header.iter().map(|line| width(line)).fold(widest, f32::max);
            widths.push((widest + BETWEEN_COLUMNS).ceil() as usize);
        }
        let fits = widths.iter().sum::<usize>() <= room as usize;
        Self { table, lines, blocks: table.blocks(&widths, room as usize), room, fits }
    }

    /// The lines of one row. A header's cells end together, and the others start together.
    fn row(&self, index: usize, columns: &[usize]) -> Vec<String> {
        let (cells, lines) = (&self.table.rows[index], &self.lines[index]);
        let height = columns.iter().map(|&at| lines[at].len()).max().unwrap_or(0);
        let line = |line: usize| {
            let cell = |&at: &usize| {
                let own = line.checked_sub(if index == 0 { height - lines[at].len() } else { 0 });
                own.and_then(|own| lines[at].get(own))
                    .map_or(String::new(), |own| show(&cells[at], own))
            };
            columns.iter().map(cell).collect::<Vec<_>>().join(" & ") + r" \\"
        };
        (0..height).map(line).collect()
    }

    /// Tabulars of at most some `lines`, each with its height.
    fn tabulars(&self, lines: usize) -> Vec<(String, usize)> {
        let (mut all, count) = (Vec::new(), self.table.rows.len());
        for columns in &self.blocks {
            let (header, mut bodies) = (self.row(0, columns), vec![Vec::new()]);
            let most = lines.saturating_sub(header.len() + RULES).max(1);
            for index in 1..count {
                let rule = (index + self.table.totals == count).then(|| r"\midrule".to_owned());
                let row: Vec<_> = rule.into_iter().chain(self.row(index, columns)).collect();
                for part in row.chunks(most) {
                    match bodies.last_mut().filter(|body| body.len() + part.len() <= most) {
                        Some(body) => body.extend_from_slice(part),
                        None => bodies.push(part.to_vec()),
                    }
                }
            }
            let sides = columns.iter().map(|&at| if at < self.table.stub { 'l' } else { 'r' });
            let start = format!("\\begin{{tabular}}{{{}}}\n\\toprule", String::from_iter(sides));
            all.extend(bodies.into_iter().map(|body| {
                let (head, rows) = (header.join("\n"), body.join("\n"));
                let text =
                    format!("{start}\n{head}\n\\midrule\n{rows}\n\\bottomrule\n\\end{{tabular}}\n");
                (text, header.len() + body.len() + RULES)
            }));
        }
        all
    }
}

fn show(marked: &Marked, line: &str) -> String {
    let text = match marked.cell {
        Cell::Number(..) => line.replace('-', "$-$"),
        _ => escape(line),
    };
    let text = if marked.is_best { format!(r"\textbf{{{text}}}") } else { text };
    // The dagger takes no room, so that the digits stay in line.
    text + if marked.is_significant { r"\rlap{$^\dagger$}" } else { "" }
}

/// The caption has the notes. An overlap stands under the rows, and other warnings in comments.
pub(super) fn latex(table: &Table, label: &str) -> String {
    let layout = [
        (COLUMN_POINTS, None),
        (COLUMN_POINTS, Some(0.42)),
        (COLUMN_POINTS, Some(0.24)),
        (PAGE_POINTS, None),
    ]
    .into_iter()
    .map(|(room, names)| Layout::new(table, room, names))
    .find(|layout| layout.fits)
    .unwrap_or_else(|| Layout::new(table, PAGE_POINTS, Some(0.42)));
    let title = match table.title.contains(&table.file) {
        true => table.title.clone(),
        false => format!("{} ({})", table.title, table.file),
    };
    let caption = Vec::from_iter([format!("{title}.")].into_iter().chain(table.caption("in bold")));
    let (caption, overlap) = (caption.join(" "), table.overlap.join(" "));
    // A caption may have a larger size than the table, and loose lines.
    let below = 4.0 + 1.4 * (width(&caption) + width(&overlap)) / layout.room;
    let lines = (HEIGHT / LINE - below).max(0.0) as usize;

    let mut floats: Vec<(Vec<String>, usize)> = Vec::new();
    for (tabular, height) in layout.tabulars(lines) {
        match floats.last_mut().filter(|(_, used)| used + height <= lines) {
            Some((tabulars, used)) => {
                tabulars.push(tabular);
                *used += height;
            }
            None => floats.push((vec![tabular], height)),
        }
    }
    let kind = if layout.room == COLUMN_POINTS { "table" } else { "table*" };
    let overlap =
        table.overlap.iter().map(|one| format!("\\par\\smallskip {}\n", text::prose(one)));
    let signature = table.signature.iter().map(|text| format!("Signature: {text}"));
    let comments = table.warnings.iter().cloned().chain(signature);
    let comments: String = comments.map(|text| format!("% {}\n", one_line(&text))).collect();
    let overlap: String = overlap.collect();
    let float = |(index, (tabulars, _)): (usize, (Vec<String>, usize))| {
        let end = match index {
            0 => format!(
                "\\caption{{{}}}\n\\label{{tab:{label}}}\n{comments}",
                text::prose(&caption)
            ),
            _ => format!(
                "\\addtocounter{{table}}{{-1}}\\caption{{{}, continued.}}\n",
                text::prose(&title)
            ),
        };
        let body = tabulars.join("\\par\\medskip\n");
        let after = if (index + 1) % MOST_WAITING == 0 { "\\clearpage\n" } else { "" };
        format!("\\begin{{{kind}}}\n{SETTINGS}\n{body}{overlap}{end}\\end{{{kind}}}\n{after}")
    };
    floats.into_iter().enumerate().map(float).collect()
}
