//! Try `cargo run -- place 1200`, then `confirm 1`, then `work`. Kill it at any time.
//!
//! The databases are in the folder that `SHOP` names, or else in `target/shop`.

use anyhow::{Context, Result, bail};
use orders::order::ACTIONS;
use orders::shop::{Shop, describe};

const USAGE: &str = "usage: orders [place CENTS | confirm ID | cancel ID | work]";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let folder = std::env::var_os("SHOP").unwrap_or("target/shop".into());
    let shop = Shop::open(folder.as_ref())?;
    let arguments = Vec::from_iter(std::env::args().skip(1));
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        [] => println!("{USAGE}"),
        ["work"] => shop.work().await?,
        ["place", cents] => _ = shop.place(cents.parse().context(USAGE)?)?,
        [verb, id] => {
            let (_, event) = ACTIONS.into_iter().find(|(name, _)| *name == verb).context(USAGE)?;
            shop.request(id.parse().context(USAGE)?, event)?;
        }
        _ => bail!(USAGE),
    }
    for id in shop.store.ids()? {
        let order = shop.load(id)?;
        let actions = order.actions(&shop.partners);
        println!("{id:>4} {:>7} cents  {:<12} {actions:?}", order.cents, describe(&order));
    }
    Ok(())
}
