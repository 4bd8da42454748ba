//! What ImageJ, OME, tifffile and MetaMorph say of a stack, beyond TIFF's own tags.

use serde_json::Value;
use tiff::tags::Tag;

use super::tags::Tags;
use crate::Outcome;

/// MetaMorph's tag with an entry for each plane.
const UIC2: Tag = Tag::Unknown(33629);

pub struct Series {
    /// The pages that a file with one directory holds.
    pub pages_in_one_directory: usize,
    /// The names and extents of the axes that the pages run through, slowest first.
    axes: Vec<(String, usize)>,
}

impl Series {
    pub fn of(tags: &mut Tags) -> Outcome<Self> {
        let description = tags.text(Tag::ImageDescription)?;
        let channels = tags.extent(Tag::SamplesPerPixel, Some(1))?;
        let mut series = if description.starts_with("ImageJ=") {
            imagej(&description)
        } else if description.contains("<OME") {
            ome(&description, channels)
        } else if let Ok(json) = serde_json::from_str(&description) {
            tifffile(&json, channels)
        } else {
            Self { pages_in_one_directory: tags.count(UIC2).unwrap_or(1) as usize, axes: Vec::new() }
        };
        series.axes.retain(|&(_, extent)| extent > 1);
        series.pages_in_one_directory = series.pages_in_one_directory.max(1);
        Ok(series)
    }

    /// What to tell the user of a hyperstack that was read as this many pages.
    pub fn note(&self, pages: usize) -> Option<String> {
        let names: Vec<_> = self.axes.iter().map(|(name, extent)| format!("{extent} {name}")).collect();
        let extents: Vec<_> = self.axes.iter().map(|&(_, extent)| extent).collect();
        (extents.len() > 1 && pages > 1).then(|| {
            let names = names.join(" x ");
            format!("the axes of this hyperstack ({names}) are flattened into {pages} pages; reshape the first axis to {extents:?}")
        })
    }
}

/// The text between a key and the next `end`.
fn value_of<'a>(text: &'a str, key: &str, end: char) -> Option<&'a str> {
    text.split_once(key)?.1.split(end).next()
}

fn imagej(description: &str) -> Series {
    let count =
        |key| value_of(description, &format!("\n{key}="), '\n').and_then(|n| n.trim().parse().ok()).unwrap_or(1);
    let axes = ["frames", "slices", "channels"].map(|name| (name.to_owned(), count(name)));
    Series { pages_in_one_directory: count("images"), axes: axes.into() }
}

fn ome(xml: &str, channels: usize) -> Series {
    let axis = |letter: char| {
        let extent: usize = value_of(xml, &format!(" Size{letter}=\""), '"')?.parse().ok()?;
        match letter {
            'T' => Some(("frames".to_owned(), extent)),
            'Z' => Some(("slices".to_owned(), extent)),
            // The samples of a pixel count among OME's channels.
            'C' => Some(("channels".to_owned(), extent / channels)),
            _ => None,
        }
    };
    let fastest_first = value_of(xml, " DimensionOrder=\"", '"').unwrap_or_default();
    Series { pages_in_one_directory: 1, axes: fastest_first.chars().rev().filter_map(axis).collect() }
}

fn tifffile(json: &Value, channels: usize) -> Series {
    let shape = json["shape"].as_array().into_iter().flatten().filter_map(Value::as_u64);
    let mut extents: Vec<_> = shape.map(|extent| extent as usize).collect();
    // It writes one channel as a last axis of 1, or as none.
    let page_axes = if channels > 1 || extents.last() == Some(&1) { 3 } else { 2 };
    extents.truncate(extents.len().saturating_sub(page_axes));
    let pages = extents.iter().fold(1, |pages: usize, &extent| pages.saturating_mul(extent));
    Series {
        pages_in_one_directory: if json["truncated"] == true { pages } else { 1 },
        axes: extents.into_iter().enumerate().map(|(axis, extent)| (format!("along axis {axis}"), extent)).collect(),
    }
}
