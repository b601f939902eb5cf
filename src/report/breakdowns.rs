//! Where systems differ, as tables: by buckets of gaps, and class by class.

use pronomix_task::Measure;

use super::comparison::with_interval;
use super::tables::{Cell, Filter, Table};
use crate::evaluate::{Breakdown, ClassDifferences};

/// A row for each bucket and system, in percent.
pub(super) fn breakdown(by: &Breakdown) -> Table {
    let figures =
        ["accuracy", "A low", "A high", "macro-R", "R low", "R high", "macro-F", "F low", "F high"];
    let header = [&by.name, "system", "gaps", "right"].into_iter().chain(figures);
    let mut table =
        Table::new(&format!("Scores by {}", by.name), header).named(format!("by-{}", by.name));
    (table.stub, table.span) = (2, 3);
    for bucket in &by.buckets {
        let all = Filter::default().with(&format!("by.{}", by.name), &bucket.name);
        for (system, scores) in bucket.systems.iter().enumerate() {
            let mut row = vec![
                Cell::text(&bucket.name).opening(all.clone()),
                Cell::text(&scores.name).into(),
                Cell::count(bucket.gaps).opening(all.clone()),
                Cell::count(scores.correct).opening(all.right(system, true)),
            ];
            for estimate in [scores.accuracy, scores.macro_recall, scores.macro_f1] {
                row.extend(with_interval(estimate, &all.right(system, false)));
            }
            table.push_marked(row);
        }
    }
    table.note("Low and high bound 95% intervals. Macro-R and macro-F are means over the classes that a bucket has gaps of.");
    table
}

/// A row for each bucket and each two systems that are compared, in percent.
pub(super) fn bucket_differences(by: &Breakdown, measure: Measure) -> Table {
    let header = [&by.name, "systems", "gaps", "difference", "low", "high", "disagreements"];
    let mut table = Table::new(&format!("Differences in {measure} by {}", by.name), header)
        .named(format!("differences-by-{}", by.name));
    table.stub = 2;
    for bucket in &by.buckets {
        let all = Filter::default().with(&format!("by.{}", by.name), &bucket.name);
        for one in &bucket.differences {
            let differing = all.differing(one.systems);
            let mut row = vec![
                Cell::text(&bucket.name).opening(all.clone()),
                Cell::text(format!("{} vs {}", one.first, one.second)).into(),
                Cell::count(bucket.gaps).opening(all.clone()),
            ];
            row.extend(with_interval(one.estimate, &differing));
            row.push(Cell::count(one.disagreements).opening(differing));
            table.push_marked(row);
        }
    }
    table.note("The score of the first system less that of the second; the first is ahead on the whole file. Low and high bound 95% intervals, each on its own.");
    table
}

/// Two systems in each class, in percent.
pub(super) fn class_differences(two: &ClassDifferences) -> Table {
    let (ClassDifferences { first, second, .. }, [one, other]) = (two, two.systems);
    let only = [first, second].map(|name| format!("only {name} right"));
    let header = ["class", "gaps", "difference", "low", "high", &only[0], &only[1]];
    let mut table = Table::new(&format!("Differences in F: {first} vs {second}"), header)
        .named(format!("class-differences:{first}:{second}"));
    table.totals = 1;
    for row in two.classes.iter().chain([&two.all]) {
        let all =
            row.class.as_ref().map_or_else(Filter::default, |class| Filter::default().gold(class));
        let either =
            row.class.as_ref().map_or_else(Filter::default, |class| Filter::default().class(class));
        let [value, low, high] = row.f1.with_ends().map(Cell::percent);
        table.push_marked([
            Cell::text(row.class.as_deref().unwrap_or("all")).into(),
            Cell::count(row.gaps).opening(all.clone()),
            value.opening(either.differing(two.systems)),
            low.into(),
            high.into(),
            Cell::count(row.only_first).opening(all.right(one, true).right(other, false)),
            Cell::count(row.only_second).opening(all.right(one, false).right(other, true)),
        ]);
    }
    table.note(format!("The F of {first} less that of {second}, and for all classes their macro-F. Low and high bound 95% intervals, each on its own."));
    table
}
