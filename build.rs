//! Compiles `vendor/`, our C interface to KenLM, against the headers in the `kenlm-rs` package.
//!
//! KenLM reads and writes its own binaries; estimation is ours, since KenLM's needs Boost. The
//! bindings are checked in, so that users need no libclang. After a change to `vendor/kenlm.h`,
//! `cargo check --release --features bindgen` regenerates them.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "kenlm")]
    kenlm::compile();
    #[cfg(feature = "bindgen")]
    regenerate_bindings();
}

#[cfg(feature = "kenlm")]
mod kenlm {
    use std::path::{Path, PathBuf};
    use std::process::Command;
    use std::{env, fs};

    /// Names the folder of the `kenlm-rs` package, where cargo cannot be asked for it.
    const OVERRIDE: &str = "PRONOMIX_KENLM_DIR";

    const LOCATOR: &str = r#"
        [package]
        name = "locate-kenlm"
        version = "0.0.0"
        edition = "2024"
        [lib]
        path = "lib.rs"
        [dependencies]
        kenlm-rs = { version = "=0.1.0", default-features = false }
        [workspace]
    "#;

    pub fn compile() {
        println!("cargo::rerun-if-changed=vendor/kenlm.h");
        println!("cargo::rerun-if-changed=vendor/kenlm.cc");
        println!("cargo::rerun-if-env-changed=KENLM_MAX_ORDER");
        println!("cargo::rerun-if-env-changed={OVERRIDE}");
        // The size of KenLM's states depends on this, so it must be what `kenlm-rs` was built with.
        let max_order = env::var("KENLM_MAX_ORDER").unwrap_or_else(|_| "6".to_owned());
        println!("cargo::rustc-env=KENLM_MAX_ORDER={max_order}");
        cc::Build::new()
            .cpp(true)
            .std("c++11")
            .include(env::var_os(OVERRIDE).map_or_else(package_folder, PathBuf::from))
            .define("KENLM_MAX_ORDER", max_order.as_str())
            .define("NDEBUG", None)
            // Listing a trie reads private fields.
            .flag("-fno-access-control")
            .warnings(false)
            .file("vendor/kenlm.cc")
            .compile("pronomix_kenlm");
    }

    /// `kenlm-rs` does not export its include path, so ask cargo where it put the package. A
    /// manifest of its own needs none of our other dependencies to have been downloaded.
    fn package_folder() -> PathBuf {
        let variable = |name| env::var_os(name).unwrap_or_else(|| panic!("cargo sets {name}"));
        let folder = Path::new(&variable("OUT_DIR")).join("locate-kenlm");
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(folder.join("Cargo.toml"), LOCATOR))
            .and_then(|()| fs::write(folder.join("lib.rs"), ""))
            .expect("cannot write to OUT_DIR");
        let output = Command::new(variable("CARGO"))
            .args(["metadata", "--offline", "--format-version=1", "--filter-platform"])
            .arg(variable("TARGET"))
            .arg("--manifest-path")
            .arg(folder.join("Cargo.toml"))
            .output()
            .expect("cannot run cargo");
        assert!(
            output.status.success(),
            "cannot locate the package kenlm-rs; set {OVERRIDE} to its folder: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        let metadata: serde_json::Value =
            serde_json::from_slice(&output.stdout).expect("cargo prints JSON");
        let mut packages = metadata["packages"].as_array().into_iter().flatten();
        let manifest = packages
            .find(|package| package["name"] == "kenlm-rs")
            .and_then(|package| package["manifest_path"].as_str());
        Path::new(manifest.expect("kenlm-rs is a dependency")).with_file_name("")
    }
}

#[cfg(feature = "bindgen")]
fn regenerate_bindings() {
    bindgen::builder()
        .header("vendor/kenlm.h")
        .allowlist_item("kenlm_.*")
        .layout_tests(false)
        .rust_edition(bindgen::RustEdition::Edition2024)
        .generate()
        .expect("cannot parse vendor/kenlm.h")
        .write_to_file("vendor/bindings.rs")
        .expect("cannot write vendor/bindings.rs");
}
