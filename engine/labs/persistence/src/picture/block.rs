//! One block read twice: as the CPU sees it, and as the device would have it if the power failed now.

use super::reading::{Item, Reader};
use super::redo_log;
use crate::nvm::{Action, Address, Area, LINE, Moment, PAGE, State};
use crate::structures::redo_log::{GROUP_BYTES, Link};
use crate::structures::{MASTER_RECORD, REDO_HEAD, UNDO_HEAD};
use crate::views::{BlockView, CellContent, CellState, CellView};
use std::ops::Range;

pub struct Version {
    bytes: Vec<u8>,
    pub items: Vec<Item>,
}

pub struct Block {
    pub area: Area,
    /// A file may have several, and a redo log has its groups here. Any other block lies within one, and this is its address.
    pages: Vec<Address>,
    pub level: u8,
    pub seen: Version,
    pub durable: Version,
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

fn page_bytes(area: Area) -> usize {
    if area == Area::Redo { GROUP_BYTES } else { PAGE }
}

impl Block {
    pub fn read([cpu, device]: &[Reader; 2], area: Area, pages: Vec<Address>, length: usize) -> Self {
        let version = |reader: &Reader| {
            let of_page = |&page: &Address| reader.memory.bytes(page, length.min(page_bytes(area)));
            let bytes: Vec<u8> = pages.iter().flat_map(of_page).take(length).collect();
            Version { items: reader.items(area, pages[0], &bytes), bytes }
        };
        let (mut seen, mut durable) = (version(cpu), version(device));
        let heads = [cpu, device].map(|reader| Link::decode(reader.memory.word(REDO_HEAD)));
        if let Some(head) = heads.iter().find(|head| area == Area::Redo && head.group == pages[0]) {
            // Both versions are read together, so that their items stay in step where one has a gap.
            let [of_cpu, of_device] =
                [&seen, &durable].map(|one| redo_log::items(&one.bytes, head.generation));
            let pairs = of_cpu.into_iter().zip(of_device).filter(|(item, _)| !item.text.is_empty());
            // A commit that is still in the cache puts none of its earlier groups at risk.
            (seen.items, durable.items) =
                pairs.map(|(cpu, device)| (Item { is_counted: device.is_counted, ..cpu }, device)).unzip();
        }
        Self { area, level: cpu.level(area, pages[0]).unwrap_or(0), pages, seen, durable }
    }

    pub fn address(&self) -> Address {
        self.pages[0]
    }

    /// Where it points in either version, the CPU's first.
    pub fn targets(&self) -> impl Iterator<Item = Address> + '_ {
        self.seen.items.iter().chain(&self.durable.items).filter_map(|item| item.target)
    }

    fn name(&self) -> &'static str {
        match (self.area, self.address()) {
            (Area::Root, MASTER_RECORD) => Area::Root.name(),
            (Area::Root, UNDO_HEAD) => Area::Undo.name(),
            (Area::Root, REDO_HEAD) => Area::Redo.name(),
            (Area::Root, _) => "file length",
            (area, _) => area.name(),
        }
    }

    /// The addresses of some of its bytes, page by page.
    fn addresses(&self, bytes: &Range<usize>) -> Vec<Range<Address>> {
        let size = page_bytes(self.area);
        let in_page = |(index, page): (usize, &Address)| {
            let offset = |at: usize| at.clamp(index * size, (index + 1) * size) - index * size;
            page + offset(bytes.start)..page + offset(bytes.end)
        };
        self.pages.iter().enumerate().map(in_page).filter(|range| !range.is_empty()).collect()
    }

    fn lies_in(&self, bytes: &Range<usize>, addresses: &Range<Address>) -> bool {
        self.addresses(bytes).iter().any(|own| overlap(own, addresses))
    }

    fn lies_in_line(&self, bytes: &Range<usize>, line: usize) -> bool {
        self.lies_in(bytes, &(line * LINE..(line + 1) * LINE))
    }

    /// That of the line which is furthest from the device.
    fn state(&self, moment: &Moment, bytes: &Range<usize>) -> Option<CellState> {
        let lines = moment.unsaved_lines().filter(|&(line, _)| self.lies_in_line(bytes, line));
        lines
            .map(|(_, state)| if state == State::Dirty { CellState::Dirty } else { CellState::Flushing })
            .max()
    }

    /// `reached` is how many of its bytes recovery would find by following the device's pointers.
    pub fn view(&self, moment: &Moment, reached: usize) -> BlockView {
        let whole = 0..self.seen.bytes.len();
        let durable_items = if self.area.is_trusted() { &self.durable.items[..] } else { &[] };
        let ranges = match &moment.action {
            Action::Store(range) | Action::Flush(range) | Action::NoFlush(range) => {
                std::slice::from_ref(range)
            }
            Action::Fence(ranges) => ranges,
            _ => &[],
        };
        let touches = |bytes: &Range<usize>| ranges.iter().any(|range| self.lies_in(bytes, range));
        // A store to a node's header, or to a slot that does not count yet, belongs to the node as a whole,
        // unless it makes one entry count.
        let is_touched_whole = touches(&whole)
            && !self.seen.items.iter().chain(durable_items).any(|item| touches(&item.bytes))
            && self.durable.items.iter().all(|item| item.is_counted);
        let cell = |index: usize| {
            let (seen, durable) = (self.seen.items.get(index), durable_items.get(index));
            let bytes = seen.or(durable).map_or(&whole, |item| &item.bytes);
            let is_rewritten = self.seen.bytes.get(bytes.clone()) != self.durable.bytes.get(bytes.clone());
            // A node's header decides whether an entry counts, and may lie in another line.
            let is_recounted = !is_rewritten && seen != self.durable.items.get(index);
            let cause = if is_recounted || is_touched_whole { &whole } else { bytes };
            let is_touched = touches(cause);
            // A neighbour's store makes a whole line unsafe, but puts nothing of this cell at risk.
            let is_at_risk = is_rewritten || is_recounted || is_touched;
            CellView {
                seen: seen.map(content),
                durable: durable.filter(|item| !item.text.is_empty()).map(content),
                state: self.state(moment, cause).filter(|_| is_at_risk).unwrap_or(CellState::Safe),
                reachable: durable.is_some_and(|item| item.is_counted && item.bytes.end <= reached),
                touched: is_touched,
            }
        };
        let count = self.seen.items.len().max(durable_items.len()).max(1);
        BlockView { address: self.address() as u32, name: self.name(), cells: (0..count).map(cell).collect() }
    }
}

fn content(item: &Item) -> CellContent {
    CellContent { text: item.text.clone(), target: item.target.map(|address| address as u32) }
}
