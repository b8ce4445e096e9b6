//! Who uses which pages under each pattern.

use super::layout::Page;
use super::spec::{Pattern, UseSpec};

/// Pages, by index into the region, with their share of one user's accesses.
pub type Shares = Vec<(u32, f64)>;

/// One list for a shared use; otherwise one per user, in the order of their slices.
pub fn shares(pages: &[Page], spec: &UseSpec, users: usize) -> Vec<Shares> {
    let real_pages = pages.last().map_or(0.0, |last| offset(pages, last) + f64::from(last.count));
    let (from, to) = (spec.from_pct / 100.0 * real_pages, spec.to_pct / 100.0 * real_pages);
    let between = |from: f64, to: f64| {
        // Edges snap so that slices share no model page, unless that would leave nothing.
        let snap = to - from > 2.0;
        overlaps(position(pages, from, snap), position(pages, to, snap))
    };
    let lists = match spec.pattern {
        Pattern::Shared => vec![between(from, to).collect()],
        Pattern::Sliced => {
            let edge = |user: usize| from + (to - from) * user as f64 / users as f64;
            (0..users).map(|user| between(edge(user), edge(user + 1)).collect()).collect()
        }
        Pattern::Striped => stripes(pages, between(from, to), spec.stripe_kib * 1024.0, users),
    };
    lists.into_iter().map(|list| normalised(list, pages)).collect()
}

/// In real pages from the region's start.
fn offset(pages: &[Page], page: &Page) -> f64 {
    ((page.address - pages[0].address) >> page.shift) as f64
}

/// Where a real page falls among the model pages. `snap` takes an edge within one real page for it.
fn position(pages: &[Page], real: f64, snap: bool) -> f64 {
    let index = pages.partition_point(|page| offset(pages, page) <= real) - 1;
    let (within, count) = (real - offset(pages, &pages[index]), f64::from(pages[index].count));
    let snapped = if snap && count > 1.0 && (within < 1.0 || within > count - 1.0) {
        (within / count).round()
    } else {
        within / count
    };
    index as f64 + snapped
}

/// The pages that a stretch covers, with how much of each.
fn overlaps(from: f64, to: f64) -> impl Iterator<Item = (u32, f64)> {
    // Rounding must not leave a sliver, which would make a private page shared.
    let sliver = (to - from).min(1.0) * 1e-6;
    (from as u32..to.ceil() as u32)
        .map(move |page| (page, to.min(f64::from(page + 1)) - from.max(f64::from(page))))
        .filter(move |(_, covered)| *covered > sliver)
}

fn stripes(
    pages: &[Page],
    used: impl Iterator<Item = (u32, f64)>,
    stripe_bytes: f64,
    users: usize,
) -> Vec<Shares> {
    let mut lists = vec![Shares::new(); users];

    for (index, covered) in used {
        let page = &pages[index as usize];
        let page_bytes = (1u64 << page.shift) as f64;
        // Model pages take the places of one round of stripes in a Latin square, so that every user
        // gets as many, and no user's pages fall in step with interleaving.
        let place = (index as usize + index as usize / users) % users;
        let real_page = if page.count == 1 {
            offset(pages, page)
        } else {
            (place as f64 * stripe_bytes / page_bytes).floor()
        };
        let first = real_page * page_bytes / stripe_bytes;
        let length = page_bytes / stripe_bytes;
        let whole_rounds = (length / users as f64).floor();
        if whole_rounds > 0.0 {
            lists.iter_mut().for_each(|list| list.push((index, covered * whole_rounds)));
        }
        let start = first % users as f64;
        for (stripe, part) in overlaps(start, start + length - whole_rounds * users as f64) {
            lists[stripe as usize % users].push((index, covered * part));
        }
    }
    lists
}

fn normalised(mut shares: Shares, pages: &[Page]) -> Shares {
    shares.iter_mut().for_each(|(page, share)| *share *= f64::from(pages[*page as usize].count));
    let total: f64 = shares.iter().map(|(_, share)| share).sum();
    shares.iter_mut().for_each(|(_, share)| *share /= total);
    shares
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pages(count: usize, shift: u8) -> Vec<Page> {
        (0..count as u64)
            .map(|ordinal| Page { address: ordinal << shift, ordinal, region: 0, count: 1, shift })
            .collect()
    }

    fn users_of_first_page(shift: u8) -> usize {
        let spec = UseSpec { pattern: Pattern::Striped, stripe_kib: 256.0, ..UseSpec::default() };
        let lists = shares(&pages(1024, shift), &spec, 16);
        lists.iter().filter(|list| list.iter().any(|(page, _)| *page == 0)).count()
    }

    #[test]
    fn stripes_share_a_huge_page_but_not_a_small_one() {
        assert_eq!(users_of_first_page(12), 1);
        assert_eq!(users_of_first_page(21), 8);
    }

    #[test]
    fn slices_split_a_page_that_they_meet_in() {
        let spec = UseSpec { pattern: Pattern::Sliced, ..UseSpec::default() };
        let lists = shares(&pages(3, 12), &spec, 2);
        assert_eq!(lists, [vec![(0, 2.0 / 3.0), (1, 1.0 / 3.0)], vec![(1, 1.0 / 3.0), (2, 2.0 / 3.0)]]);
    }
}
