//! Gathers the pages or frames of one file along a new first axis.

use super::{Host, check_size};
use crate::Outcome;

#[derive(Default)]
pub struct Stack {
    /// The first page's shape, with the bytes of all of them.
    gathered: Option<Host>,
    pages: usize,
}

impl Stack {
    pub fn push(&mut self, page: Host) -> Outcome<()> {
        self.pages += 1;
        let Some(first) = &mut self.gathered else {
            self.gathered = Some(page);
            return Ok(());
        };
        if (first.dtype, &first.shape) != (page.dtype, &page.shape) {
            let [one, other] = [&*first, &page].map(|page| format!("{} {:?}", page.dtype, page.shape));
            return Err(
                format!("the pages make no stack: the first is {one}, but page {} is {other}", self.pages).into()
            );
        }
        check_size(first.bytes.len() as u64 + page.bytes.len() as u64)?;
        first.bytes.try_reserve(page.bytes.len())?;
        first.bytes.extend_from_slice(&page.bytes);
        Ok(())
    }

    /// The array, in which a single page has no axis of pages, and the channels of its pixels.
    pub fn finish(self) -> Outcome<(Host, usize)> {
        let mut host = self.gathered.ok_or("the file has no pages")?;
        let channels = host.shape.get(2).copied().unwrap_or(1);
        if self.pages > 1 {
            host.shape.insert(0, self.pages);
        }
        Ok((host, channels))
    }
}
