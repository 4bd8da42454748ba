//! What the examples share.

use wgpix::{Array, Engine};

pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// The fastest engine, announced.
pub fn engine() -> Outcome<Engine> {
    let engine = Engine::fastest()?;
    match engine.info().adapter {
        adapter if adapter.backend == wgpix::Backend::Cpu => {
            println!("No GPU was found, so this runs on the CPU engine.")
        }
        adapter => println!("Running on {} ({}).", adapter.name, adapter.backend),
    }
    Ok(engine)
}

/// A sample photograph, `[300, 450, 3]` u8.
pub fn photograph(engine: &Engine, number: usize) -> Outcome<Array> {
    let files: [&[u8]; 2] = [include_bytes!("../data/cat.jpg"), include_bytes!("../data/coffee.jpg")];
    Ok(engine.upload_image(&image::load_from_memory(files[number])?)?)
}

/// Writes a picture if the reference made the same bytes.
pub fn validate_and_save(picture: &Array, reference: &Array, path: &str) -> Outcome<()> {
    if picture.to_bytes()? != reference.to_bytes()? {
        return Err("the result differs from the CPU reference's".into());
    }
    picture.to_image()?.save(path)?;
    println!("Every byte equals the CPU reference's. Wrote {path}.");
    Ok(())
}
