//! What the bytes of a redo log say. A group gives one item for its blocks, and one for each transaction that its
//! metadata can name.

use super::reading::Item;
use crate::nvm::LINE;
use crate::structures::redo_log::{GROUP_BYTES, METADATA, MOST_TAGS, Record, Tag, decode_metadata, redone};
use itertools::Itertools;
use numalab_base::prose;

/// An item with no text stands for something that is not there. One is counted if recovery would redo from it.
pub fn items(bytes: &[u8], generation: u32) -> Vec<Item> {
    let tags_of = |group: &[u8]| Some(decode_metadata(&group[METADATA..], generation)?.1);
    let chain: Vec<Tag> = bytes.chunks(GROUP_BYTES).map_while(tags_of).flatten().collect();
    let (mut left, mut items) = (redone(&chain), Vec::new());
    for (index, group) in bytes.chunks(GROUP_BYTES).enumerate() {
        let (start, tags) = (index * GROUP_BYTES, tags_of(group));
        let length = tags.as_ref().map_or(METADATA, |tags| LINE * tags.iter().filter_map(Tag::home).count());
        let tags = tags.unwrap_or_default();
        let mut texts = tags.chunk_by(|a, b| a.transaction == b.transaction).map(transaction);
        let metadata = start + METADATA..start + GROUP_BYTES;
        let of_metadata =
            (0..MOST_TAGS).map(|_| Item::new(metadata.clone(), texts.next().unwrap_or_default()));
        let blocks = Item::new(start..start + METADATA, values(&group[..length]));
        items.extend(
            [blocks].into_iter().chain(of_metadata).map(|item| Item { is_counted: left > 0, ..item }),
        );
        left = left.saturating_sub(tags.len());
    }
    items
}

/// The words that blocks hold. A field repeats its word, which tells it from a piece at the edge of a line.
fn values(blocks: &[u8]) -> String {
    let repeated = blocks.split(|&byte| byte == b' ').tuple_windows().filter(|(word, next)| word == next);
    let mut words: Vec<&str> = Vec::new();
    for word in repeated.filter_map(|(word, _)| str::from_utf8(word).ok()) {
        if word.chars().any(char::is_alphanumeric) && !words.contains(&word) {
            words.push(word);
        }
    }
    if words.is_empty() && blocks.iter().any(|&byte| byte != 0) { "blocks".into() } else { words.join(", ") }
}

/// `T1: 2 blocks, 2 in T3, total 4`, `T1: total 2` if all are here, or `T1: commit record`.
fn transaction(tags: &[Tag]) -> String {
    let (number, blocks) = (tags[0].transaction, tags.iter().filter_map(Tag::home).count());
    let others = tags.iter().filter_map(|tag| match tag.record {
        Record::Block { .. } => None,
        Record::Overwritten { later, blocks } => Some(format!("{blocks} in T{}", number + later)),
        Record::Commit => Some("commit record".into()),
    });
    let total = tags.iter().filter(|tag| tag.total > 0).map(|tag| format!("total {}", tag.total));
    let logged = (blocks > 0 && tags.iter().all(|tag| tag.total != blocks))
        .then(|| prose::counted(blocks as f64, "block"));
    format!("T{number}: {}", logged.into_iter().chain(others).chain(total).join(", "))
}
