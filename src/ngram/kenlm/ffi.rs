//! The C interface in `vendor/`, and what every call of it needs.
#![allow(non_camel_case_types)]

use std::ffi::{CString, c_char, c_void};
use std::path::Path;

// Named so that the library it compiles is linked.
use kenlm as _;

use crate::{Error, Result};

include!("../../../vendor/bindings.rs");

/// Adds the bytes that C hands over to the `Vec<Vec<u8>>` behind `context`.
pub unsafe extern "C" fn collect(context: *mut c_void, bytes: *const c_char, length: usize) {
    // SAFETY: callers pass a vector that they borrow mutably for the whole call,
    // and the interface passes `length` readable bytes.
    unsafe {
        (*context.cast::<Vec<Vec<u8>>>())
            .push(std::slice::from_raw_parts(bytes.cast(), length).to_vec())
    }
}

pub fn c_path(path: &Path) -> Result<CString> {
    CString::new(path.as_os_str().as_encoded_bytes())
        .map_err(|_| Error::in_file(path, "the name holds a NUL byte", "rename it"))
}

/// KenLM's message, less the line that says where in its source it was thrown.
pub fn reason(errors: &[Vec<u8>]) -> String {
    let message = String::from_utf8_lossy(&errors.concat()).into_owned();
    let lines: Vec<_> = message.lines().filter(|line| !line.contains(" threw ")).collect();
    lines.join(" ").trim_end_matches(['.', ' ']).to_owned()
}
