//! Undoes what mail, web pages and logs do to pasted output, and leaves its words.

use std::borrow::Cow;

pub struct Token {
    /// In lower case.
    pub text: String,
    pub line: u32,
}

const ENTITIES: [(&str, &str); 6] =
    [("&nbsp;", " "), ("&#160;", " "), ("&gt;", ">"), ("&lt;", "<"), ("&hellip;", "..."), ("…", "...")];
const TAGS: [&str; 10] = ["pre", "code", "br", "p", "div", "span", "tt", "b", "td", "tr"];

pub fn split(text: &str) -> Vec<Token> {
    let lines: Vec<(u32, Vec<String>)> =
        unfold(text).into_iter().map(|(number, line)| (number, words(&line))).collect();
    // A log or a report puts the same kind of words before every line. The first node shows which.
    let prefix = lines.iter().find_map(|(_, words)| {
        let starts_node =
            |at: &[String]| at[0] == "node" && at[1].parse::<u32>().is_ok() && at[2].ends_with(':');
        let prefix = &words[..words.windows(3).position(starts_node)?];
        (!prefix.iter().any(|word| word == "available:"))
            .then(|| prefix.iter().map(|word| shape(word)).collect())
    });
    let prefix: Vec<String> = prefix.unwrap_or_default();
    let mut tokens = Vec::new();
    for (line, words) in lines {
        let skipped =
            words.iter().zip(&prefix).take_while(|(word, expected)| shape(word) == **expected).count();
        let skipped = if skipped == prefix.len() { skipped } else { 0 };
        tokens.extend(words.into_iter().skip(skipped).map(|text| Token { text, line }));
    }
    tokens
}

fn shape(word: &str) -> String {
    word.chars().filter(|c| !c.is_ascii_digit()).collect()
}

/// Numbered lines, with quoted-printable mail joined and decoded.
fn unfold(text: &str) -> Vec<(u32, Cow<'_, str>)> {
    let folded = |line: &str| line.len() >= 70 && line.ends_with('=') && !line.ends_with("==");
    let encoded = text.contains("=C2=A0") || text.contains("=20\n") || text.lines().any(folded);
    let mut lines: Vec<(u32, Cow<str>)> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        match lines.last_mut() {
            Some((_, previous)) if encoded && previous.ends_with('=') => {
                previous.to_mut().pop();
                previous.to_mut().push_str(line);
            }
            _ => lines.push((number, line.into())),
        }
    }
    for (_, line) in lines.iter_mut().filter(|_| encoded) {
        let spaces = ["=C2=A0", "=A0", "=20", "=09", "=0D"];
        *line =
            spaces.iter().fold(line.replace("=E2=80=A6", "..."), |line, code| line.replace(code, " ")).into();
    }
    lines
}

fn words(line: &str) -> Vec<String> {
    let line = without_tags(&line.to_lowercase());
    let line = ENTITIES.iter().fold(line, |line, (entity, plain)| line.replace(entity, plain));
    // Marks of quoting, comments, diffs and Markdown mean nothing in numactl's output.
    let pieces = line.split(|c: char| c.is_whitespace() || ">#|*+`\"\u{200b}\u{feff}".contains(c));
    pieces.flat_map(|piece| piece.split_inclusive(':')).map(str::to_owned).collect()
}

fn without_tags(line: &str) -> String {
    let mut pieces = line.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name = piece.trim_start_matches('/').split([' ', '/', '>']).next().unwrap_or_default();
        match piece.split_once('>').filter(|_| TAGS.contains(&name)) {
            Some((_, after)) => plain.extend([" ", after]),
            None => plain.extend(["<", piece]),
        }
    }
    plain
}
