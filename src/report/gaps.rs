//! A row for each gap, for a spreadsheet or a data frame.

use pronomix_task::Token;

use super::tables::{Cell, for_spreadsheet, write_csv};
use crate::Result;
use crate::evaluate::{Analysis, DOCUMENT};

const COLUMNS: [&str; 11] = [
    "line",
    "gap",
    "document",
    "source_position",
    "target_position",
    "pronoun",
    "source",
    "target",
    "gold",
    "previous_source",
    "previous_target",
];

impl Analysis {
    /// CSV with each gap's place, text, gold class, previous sentence and labels, and what each system made of it.
    /// Unless it `is_raw`, a cell that a spreadsheet would run gets a leading quote.
    pub fn gaps_to_csv(&self, is_raw: bool) -> Result<String> {
        let csv_of =
            |rows: Vec<_>| write_csv(rows, if is_raw { str::to_owned } else { for_spreadsheet });
        let per_system = self.entries.iter().flat_map(|entry| {
            ["choice", "probability", "gold_probability"]
                .map(|column| format!("{}_{column}", entry.name))
        });
        let per_system: Vec<_> = per_system.collect();
        let is_taken =
            |name: &String| COLUMNS.contains(&name.as_str()) || per_system.contains(name);
        let labels = self.labelled().filter(|by| !is_taken(&by.name));
        let header = COLUMNS.into_iter().chain(labels.clone().map(|by| by.name.as_str()));
        let mut csv = csv_of(vec![
            header.chain(per_system.iter().map(String::as_str)).map(Cell::text).collect(),
        ]);

        let (gold, documents) = (self.gaps.gold()?, self.division(DOCUMENT)?);
        let tables: Vec<Vec<_>> =
            self.entries.iter().map(|entry| entry.table.rows().collect()).collect();
        let (mut index, mut previous) = (0, [String::new(), String::new()]);
        for sentence in self.file.sentences(&self.pair)? {
            let sentence = sentence?;
            let target = sentence.target().map(|token| match token {
                Token::Word { lemma, .. } => lemma.to_owned(),
                Token::Gap(gap) => format!("REPLACE_{}", gap.source),
            });
            let (source, target) = (
                sentence.source().collect::<Vec<_>>().join(" "),
                target.collect::<Vec<_>>().join(" "),
            );
            if sentence.starts_document {
                previous = Default::default();
            }
            let mut rows = Vec::new();
            for (id, gap) in sentence.gap_ids().zip(sentence.gaps()) {
                let mut row = vec![
                    Cell::count(id.line),
                    Cell::count(id.gap),
                    Cell::text(documents.bucket(index)),
                ];
                row.extend([gap.source, gap.target].map(Cell::count));
                row.extend(
                    [sentence.pronoun(gap), &source, &target, self.pair.class_name(gold[index])]
                        .map(Cell::text),
                );
                row.extend(previous.iter().map(Cell::text));
                row.extend(labels.clone().map(|by| Cell::text(by.bucket(index))));
                for (table, decided) in tables.iter().zip(&self.decisions) {
                    row.push(Cell::text(self.pair.class_name(decided[index])));
                    row.extend(
                        [decided[index], gold[index]]
                            .map(|class| Cell::Number(table[index][class.0], 6)),
                    );
                }
                rows.push(row);
                index += 1;
            }
            csv += &csv_of(rows);
            previous = [source, target];
        }
        Ok(csv)
    }
}
