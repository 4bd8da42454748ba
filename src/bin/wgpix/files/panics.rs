//! Turns a decoder's panic into an error, so that it can name its file and spare the rest of a batch.

use std::{
    cell::Cell,
    panic::{self, UnwindSafe},
    sync::Once,
};

use crate::Outcome;

thread_local! {
    static IS_DECODING: Cell<bool> = const { Cell::new(false) };
}

pub fn without_panic<T>(decode: impl FnOnce() -> Outcome<T> + UnwindSafe) -> Outcome<T> {
    static SILENCE: Once = Once::new();
    SILENCE.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_DECODING.get() {
                print(panic);
            }
        }));
    });
    IS_DECODING.set(true);
    let outcome = panic::catch_unwind(decode);
    IS_DECODING.set(false);
    outcome.unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("its decoder failed: {}", message.unwrap_or("it gave no reason")).into())
    })
}

#[test]
fn a_panic_is_an_error_with_its_message() {
    let index = |position: usize| without_panic(move || Ok(vec![7][position])).map_err(|error| error.to_string());
    assert!(index(1).is_err_and(|error| error.starts_with("its decoder failed: index out of bounds")));
    assert_eq!(index(0), Ok(7));
}
