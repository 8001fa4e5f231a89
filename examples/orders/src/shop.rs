//! Loads an order, takes a step, and saves it.

use crate::order::{Order, OrderEvent, OrderStateId};
use crate::{partners::Partners, store::Store};
use anyhow::{Result, ensure};
use fsm_core::run::Tokio;
use futures_util::future::try_join_all;
use std::{path::Path, pin::pin};

pub struct Shop {
    pub store: Store,
    pub partners: Partners,
}

impl Shop {
    pub fn open(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder)?;
        let store = Store::open(&folder.join("orders.sqlite"))?;
        Ok(Self { store, partners: Partners::open(&folder.join("partners.sqlite"))? })
    }

    pub fn place(&self, cents: u32) -> Result<u32> {
        let id = self.store.ids()?.last().map_or(1, |last| last + 1);
        self.store.save(id, &Order::new(id, cents, &self.partners))?;
        Ok(id)
    }

    pub fn load(&self, id: u32) -> Result<Order> {
        let (mut order, stored_for): (Order, _) = self.store.load(id)?;
        order.catch_up(stored_for, &self.partners);
        Ok(order)
    }

    pub fn request(&self, id: u32, event: OrderEvent) -> Result<()> {
        let mut order = self.load(id)?;
        ensure!(order.handle(event, &self.partners).is_handled(), "it is too late for that");
        self.store.save(id, &order)
    }

    /// Runs all orders at once, until each has ended or waits for its customer.
    pub async fn work(&self) -> Result<()> {
        try_join_all(self.store.ids()?.into_iter().map(|id| self.work_on(id))).await?;
        Ok(())
    }

    async fn work_on(&self, id: u32) -> Result<()> {
        let mut order = self.load(id)?;
        if order.is_in(OrderStateId::Unconfirmed) {
            return Ok(());
        }
        let mut runner = pin!(order.runner(Tokio));
        // A state's task starts in the next `step`, so no work is done for a state that isn't saved.
        // This save doesn't await. One that does goes in `meanwhile`, so that started tasks go on.
        while runner.as_mut().step(&self.partners).await {
            self.store.save(id, runner.machine())?;
            println!("order {id}: {}", describe(runner.machine()));
        }
        Ok(())
    }
}

pub fn describe(order: &Order) -> String {
    Vec::from_iter(order.active().map(OrderStateId::name)).join(" ")
}
