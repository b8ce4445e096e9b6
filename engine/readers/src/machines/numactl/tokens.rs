//! The words of pasted output, without the prefix that a log puts before each line.

use crate::machines::pasted;

pub struct Token {
    /// In lower case.
    pub text: String,
    pub line: u32,
}

pub fn split(text: &str) -> Vec<Token> {
    let lines: Vec<(u32, Vec<String>)> =
        pasted::lines(text).into_iter().map(|(number, line)| (number, words(&line))).collect();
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

fn words(line: &str) -> Vec<String> {
    line.split(' ').flat_map(|piece| piece.split_inclusive(':')).map(str::to_owned).collect()
}
