//! Markup in which text stays text: only a literal can be a tag.

pub struct Html(pub String);

pub fn text(text: &str) -> Html {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    Html(entities.into_iter().fold(text.to_owned(), |text, (mark, entity)| text.replace(mark, entity)))
}

/// `opening` is a tag's name, and any attributes.
pub fn tag(opening: &'static str, children: impl IntoIterator<Item = Html>) -> Html {
    let name = opening.split(' ').next().unwrap_or(opening);
    Html(format!("<{opening}>{}</{name}>", children.into_iter().map(|child| child.0).collect::<String>()))
}

pub fn leaf(opening: &'static str, words: &str) -> Html {
    tag(opening, [text(words)])
}

/// The engine's prose, in which code stands between backticks.
pub fn prose(opening: &'static str, words: &str) -> Html {
    let piece = |(at, piece)| if at % 2 == 1 { leaf("code", piece) } else { text(piece) };
    tag(opening, words.split('`').enumerate().map(piece))
}

/// The first cell of each row is its head.
pub fn table(heads: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Html {
    let row = |cells: Vec<String>| {
        tag("tr", cells.iter().enumerate().map(|(at, cell)| leaf(if at == 0 { "th" } else { "td" }, cell)))
    };
    let head = tag("thead", [tag("tr", heads.iter().map(|head| leaf("th", head)))]);
    tag("div class=\"scroll\"", [tag("table", [head, tag("tbody", rows.into_iter().map(row))])])
}
