//! Undoes what mail and web pages do to pasted output.

use std::borrow::Cow;

const ENTITIES: [(&str, &str); 6] =
    [("&nbsp;", " "), ("&#160;", " "), ("&gt;", ">"), ("&lt;", "<"), ("&hellip;", "..."), ("…", "...")];
const TAGS: [&str; 10] = ["pre", "code", "br", "p", "div", "span", "tt", "b", "td", "tr"];

/// Numbered and in lower case.
pub fn lines(text: &str) -> Vec<(u32, String)> {
    unfold(text).into_iter().map(|(number, line)| (number, plain(&line))).collect()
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

fn plain(line: &str) -> String {
    let line = without_tags(&line.to_lowercase());
    let line = ENTITIES.iter().fold(line, |line, (entity, plain)| line.replace(entity, plain));
    // Marks of quoting, comments, diffs and Markdown mean nothing in these tools' output.
    line.replace(|c: char| c.is_whitespace() || ">#|*+`\"\u{200b}\u{feff}".contains(c), " ")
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
