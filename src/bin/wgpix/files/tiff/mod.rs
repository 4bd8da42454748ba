//! TIFF files. Several pages are a stack, along a new first axis.
//!
//! The tiff crate reads and writes the directories. Its decoder misreads several ordinary kinds of
//! file, so pixels come from `page`, which puts the strips or tiles that `compression` unpacks and
//! `samples` converts in their places.

mod compression;
mod page;
mod samples;
mod series;
mod tags;
mod write;

use std::{collections::HashSet, io::Cursor};

use tiff::{Directory, decoder::Decoder, tags::Tag};

pub use self::write::write;
use self::{
    page::Page,
    series::Series,
    tags::{Tags, explain},
};
use super::{Contents, stack::Stack};
use crate::Outcome;

/// The bits of `NewSubfileType` that mark a thumbnail and a transparency mask.
const NOT_A_PAGE: u64 = 0b101;

pub fn read(file: &[u8]) -> Outcome<Contents> {
    let mut decoder = Decoder::new(Cursor::new(file)).map_err(explain)?;
    let directories = pages_of(&mut decoder)?;
    let mut tags = Tags::new(&mut decoder, directories.first().ok_or("the file has no pages")?);
    let (series, profile) = (Series::of(&mut tags)?, tags.bytes(Tag::IccProfile)?);
    let first = Page::of(&mut tags)?;

    let pages = if directories.len() == 1 { series.pages_in_one_directory } else { directories.len() };
    let mut stack = Stack::default();
    for number in 0..pages {
        let page = match directories.get(number) {
            Some(directory) => Page::of(&mut Tags::new(&mut decoder, directory))?,
            None => first.following(number)?,
        };
        stack.push(page.decode(file)?)?;
    }
    let (host, channels) = stack.finish()?;
    Ok(Contents { host, channels: Some(channels), profile, note: series.note(pages) })
}

/// The directories of the pages, or the last one if all are thumbnails.
fn pages_of(decoder: &mut Decoder<Cursor<&[u8]>>) -> Outcome<Vec<Directory>> {
    let (mut pages, mut seen, mut next) = (Vec::new(), HashSet::new(), decoder.ifd_pointer());
    while let Some(pointer) = next {
        if !seen.insert(pointer.0) {
            return Err("the file is damaged: its list of pages runs in a circle".into());
        }
        let directory = decoder.read_directory(pointer).map_err(explain)?;
        next = directory.next();
        let kind = Tags::new(decoder, &directory).number(Tag::NewSubfileType)?.unwrap_or(0);
        if kind & NOT_A_PAGE == 0 || (pages.is_empty() && next.is_none()) {
            pages.push(directory);
        }
    }
    Ok(pages)
}
