fn main() {
    if cfg!(feature = "defmt") {
        println!("cargo::rustc-link-arg-bin=traced=-Tdefmt.x");
    }
}
