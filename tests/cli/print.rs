//! Tables and plots in a paper with ACL's measures.

use std::collections::BTreeSet;
use std::process::Command;

use crate::harness::{Scratch, skip};

/// Computer Modern is wider than ACL's Times, so what fits here fits there.
const PREAMBLE: &str = r"\documentclass[11pt,a4paper,twocolumn]{article}
\setlength\textwidth{16cm}\setlength\columnsep{0.6cm}\setlength\textheight{24.7cm}";
const RUN: &str =
    "run --train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data --recipe ngrams";

fn has(command: &str, argument: &str) -> bool {
    Command::new(command).arg(argument).output().is_ok_and(|found| found.status.success())
}

/// The tables that the buttons of a page save.
fn saved_tables(scratch: &Scratch, page: &str) -> Vec<String> {
    let html = scratch.text(page);
    let data = html.split("id=\"data\">").nth(1).unwrap().split("</script>").next().unwrap();
    let data: serde_json::Value = serde_json::from_str(data).unwrap();
    let files = data["downloads"].as_object().unwrap().iter();
    files
        .filter(|(name, _)| name.ends_with(".tex"))
        .map(|(_, text)| text.as_str().unwrap().to_owned())
        .collect()
}

/// Fails if anything sticks out of its column or its page, or if a label comes twice.
#[track_caller]
fn assert_fits(scratch: &Scratch, package: &str, tables: &[String]) {
    let body = tables.join("\\clearpage\n");
    scratch.put(
        "paper.tex",
        format!("{PREAMBLE}{package}\n\\begin{{document}}\n{body}\\end{{document}}\n"),
    );
    let log = scratch.sh("TEXMFVAR=fonts pdflatex -draftmode -interaction=nonstopmode -halt-on-error paper.tex >&2").1;
    let problems = log.lines().filter(|line| {
        ["Overfull", "too large", "multiply defined"].iter().any(|one| line.contains(one))
    });
    assert_eq!(problems.collect::<Vec<_>>(), [""; 0]);
    let labels = scratch.text("paper.aux").matches("\\newlabel{tab:").count();
    assert_eq!(labels, body.matches("\\label{").count());
    scratch.sh("rm paper.aux");
}

#[test]
fn every_table_fits_has_a_label_and_names_its_file() {
    if !has("kpsewhich", "booktabs.sty") {
        return skip("no LaTeX with booktabs on the PATH");
    }
    let scratch = Scratch::with_sample();
    scratch.sh("sed -i 's/^/Why_A_Talk_With_A_Very_Long_Name_Is_Worth_WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW_/' test.en-fr.doc-ids");
    scratch.sh("sed -i '/^on\t/s/on/il/' test.en-fr.data");
    scratch.ok(&format!("{RUN} --out exp"));
    let tables = saved_tables(&scratch, "exp/report.html");
    assert!(tables.len() > 40);
    for table in &tables {
        let mut captions = table.lines().filter(|line| line.contains("\\caption{"));
        assert!(
            captions.all(|one| one.contains(".en-fr.data") && !one.contains("Warning")),
            "{table}"
        );
        assert_eq!(table.matches("\\label{tab:en-fr-").count(), 1, "{table}");
    }
    let named = |label: &str| {
        tables.iter().find(|table| table.contains(&format!("test-{label}}}"))).unwrap()
    };
    assert!(named("f-scores").starts_with("\\begin{table}\n"), "{}", named("f-scores"));
    assert!(named("scores").starts_with("\\begin{table*}\n"));
    assert!(
        named("scores").contains("\n% Warning: the class")
            && named("by-document").contains(", continued.}")
    );
    assert_fits(&scratch, "\\usepackage{booktabs}", &tables);

    scratch.sh("cut -f1 test.en-fr.data > right.txt && cp test.en-fr.data $(printf 'x%.0s' $(seq 90)).en-fr.data");
    let names = ["a_1&{λ}", "[b]%", &"W".repeat(60), "a+b", "a-b", &"long name ".repeat(12)];
    let systems = names.map(|name| format!("'{name}=right.txt'")).join(" ");
    let others = [
        format!("compare --gold xx*.data {systems} --resamples 100 --breakdown pronoun,length"),
        format!("compare exp {systems} --resamples 100 --table by-document"),
        format!("{RUN} --vary lm.order=2,3 --repeat 2 --out study"),
    ];
    assert_fits(
        &scratch,
        "",
        &others.map(|command| scratch.ok(&format!("{command} --format latex"))),
    );
}

#[test]
fn every_plot_is_a_pdf_of_a_columns_width_with_legible_text_and_no_title() {
    if !has("pdftotext", "-v") {
        return skip("no pdftotext on the PATH");
    }
    let scratch = Scratch::with_sample();
    scratch.ok(&format!("{RUN} --out exp"));
    let names = scratch.names("exp/plots");
    let plots: Vec<_> = names.iter().filter_map(|name| name.strip_suffix(".svg")).collect();
    assert!(plots.len() > 12 && names.len() == 3 * plots.len());
    for plot in plots {
        let (boxes, complaints) = scratch.sh(&format!("pdftotext -bbox exp/plots/{plot}.pdf -"));
        assert!(
            complaints.is_empty() && boxes.contains("<page width=\"218.0"),
            "{plot}: {complaints}"
        );
        let svg = scratch.text(&format!("exp/plots/{plot}.svg"));
        let texts =
            svg.split("</text>").filter_map(|part| part.rsplit_once(">\n")).map(|(_, text)| text);
        let (mut expected, mut found) = (String::from_iter(texts), String::new());
        for word in boxes.lines().filter(|line| line.contains("<word")) {
            let corners: Vec<f64> = word.split('"').filter_map(|part| part.parse().ok()).collect();
            let [left, top, right, bottom] = corners[..] else { panic!("{word}") };
            // A line of 7 points is 8.1 high in this font. An upright word lies on its side.
            assert!(
                left >= 0.0 && right <= 218.0 && (bottom - top).max(right - left) > 8.1,
                "{plot}: {word}"
            );
            found += word.split(['>', '<']).nth(2).unwrap();
        }
        expected.retain(|letter| !letter.is_whitespace());
        assert_eq!(
            BTreeSet::from_iter(found.chars()),
            BTreeSet::from_iter(expected.chars()),
            "{plot}"
        );
        assert!(!found.contains("en-fr") && !found.contains("95%"), "{plot}");
    }
    let fonts = scratch.sh("pdffonts exp/plots/lambda.pdf").0;
    assert!(fonts.lines().count() == 3 && fonts.contains("yes yes yes"), "{fonts}");
}
