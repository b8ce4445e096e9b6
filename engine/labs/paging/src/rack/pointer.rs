//! Remote pointers. Each is an IPv6 address, so the switch routes a request by the pointer itself.

use super::layout::Layout;
use crate::views::{PointerField, PointerView};
use numalab_base::prose;

/// A unique local /48.
const RACK_PREFIX: u128 = 0xfd6e_756d_616c;
/// Where a server's allocations start in its own address space.
const HEAP: u64 = 0x7f00_0000_0000;

/// 48 bits for the rack, 16 for the server, and 64 for the address in that server's memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pointer(u128);

impl Pointer {
    /// To a server's piece of a page.
    pub fn to(layout: &Layout, page: u32, server: usize) -> Self {
        let address = HEAP + layout.heap_offset(page as usize);
        Self(RACK_PREFIX << 80 | (server as u128) << 64 | u128::from(address))
    }

    /// The switch's decision: it has a /64 route to each server.
    pub fn route(self) -> usize {
        usize::from((self.0 >> 64) as u16)
    }

    pub fn view(layout: &Layout, page: u32, server: usize) -> PointerView {
        let pointer = Self::to(layout, page, server);
        let text = pointer.groups(0..8);
        let offset = prose::counted((pointer.0 as u64 - HEAP) as f64, "byte");
        let field = |label, groups: std::ops::Range<u32>, meaning| PointerField {
            label,
            bits: 16 * groups.len() as u32,
            hex: pointer.groups(groups),
            meaning,
        };
        let fields = vec![
            field("Rack", 0..3, "The same in every pointer".into()),
            field("Server", 3..4, format!("The switch sends {} to server {server}", route_to(server))),
            field("Address", 4..8, format!("{offset} into that server's heap")),
        ];
        PointerView { text, server: pointer.route() as u32, kind: layout.piece(page, server).kind, fields }
    }

    fn groups(self, groups: std::ops::Range<u32>) -> String {
        groups
            .map(|group| format!("{:04x}", (self.0 >> (112 - 16 * group)) as u16))
            .collect::<Vec<_>>()
            .join(":")
    }
}

/// The prefix that leads to a server.
pub fn route_to(server: usize) -> String {
    format!("{}/64", std::net::Ipv6Addr::from(RACK_PREFIX << 80 | (server as u128) << 64))
}
