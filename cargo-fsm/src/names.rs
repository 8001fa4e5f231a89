//! Names that tell machines apart, for their pictures and for `--machine`.

use crate::files;
use crate::package::Package;
use std::cell::OnceCell;
use std::fmt;
use std::path::{Component, Path, PathBuf};

/// A machine's name. It shows as `Door`, or as `house::front::Door` if another machine is called
/// `Door` too.
pub struct Name {
    /// The name as it is in the chart.
    written: String,
    scope: Vec<String>,
    file: PathBuf,
    /// The path before the name. Finding it takes a call of Cargo, and most machines never need it.
    prefix: OnceCell<String>,
    is_shared: bool,
    /// How many earlier machines have the same whole path, as happens under two `cfg`s.
    twins: usize,
}

impl Name {
    pub fn new(written: &str, scope: &[String], file: &Path) -> Self {
        let (written, scope, file) = (written.to_owned(), scope.to_owned(), file.to_owned());
        Self { written, scope, file, prefix: OnceCell::new(), is_shared: false, twins: 0 }
    }

    pub fn file_stem(&self) -> String {
        self.to_string().replace("::", ".")
    }

    /// Whether `--machine` may mean this machine, or one that must be told from it.
    pub fn resembles(&self, wanted: &str) -> bool {
        let last = wanted.rsplit("::").next().and_then(|last| last.split('-').next());
        last.is_some_and(|last| is_alike(last, &self.written))
    }

    fn prefix(&self) -> &str {
        self.prefix.get_or_init(|| {
            let parts = file_path(&self.file).into_iter().chain(self.scope.iter().cloned());
            // A dot in a file's name would read as `::` in the picture's.
            parts.map(|part| part.replace('.', "::") + "::").collect()
        })
    }

    fn path(&self) -> String {
        let number = if self.twins > 0 { format!("-{}", self.twins + 1) } else { String::new() };
        format!("{}{}{number}", self.prefix(), self.written)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_shared { f.write_str(&self.path()) } else { f.write_str(&self.written) }
    }
}

pub fn tell_apart(names: &mut [&mut Name]) {
    for place in 0..names.len() {
        let (earlier, rest) = names.split_at_mut(place);
        let name = &mut rest[0];
        for other in earlier {
            if is_alike(&name.written, &other.written) {
                (name.is_shared, other.is_shared) = (true, true);
                name.twins += usize::from(is_alike(name.prefix(), other.prefix()));
            }
        }
    }
}

/// The names that `--machine` means: the one that it spells out, or else all that end in it.
pub fn pick(wanted: &str, names: &[&mut Name]) -> Vec<String> {
    if names.iter().any(|name| name.to_string() == wanted) {
        return vec![wanted.to_owned()];
    }
    let end = format!("::{wanted}");
    let is_meant =
        |name: &Name| name.written == wanted || format!("::{}", name.path()).ends_with(&end);
    names.iter().filter(|name| is_meant(name)).map(|name| name.to_string()).collect()
}

/// Some file systems don't tell upper case from lower case.
fn is_alike(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}

/// The package's name and the way to the file, as close to a module's path as the folders show.
fn file_path(file: &Path) -> Vec<String> {
    // A file that Cargo can't place is drawn all the same, like one outside any package.
    let package = Package::around(file).ok().flatten();
    let inside = package.as_ref().and_then(|package| {
        let folder = package.folder().canonicalize().ok()?;
        Some(file.canonicalize().ok()?.strip_prefix(folder).ok()?.to_owned())
    });
    let path = inside.unwrap_or_else(|| files::shortened(file));
    let mut path = path.strip_prefix("src").unwrap_or(&path).with_extension("");
    if path == Path::new("lib") || path.ends_with("mod") {
        path.pop();
    }
    let parts = path.components().filter_map(|part| match part {
        Component::Normal(name) => Some(name.to_string_lossy().into_owned()),
        _ => None,
    });
    package.map(|package| package.name).into_iter().chain(parts).collect()
}
