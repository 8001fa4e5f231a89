use fsm_core::state_machine;

state_machine! {
    machine Inner { initial Only; state Only { after 1s => Only; } }

    machine Words {
        let socket: u8 = 0;
        events { Read(u8), Pair(u8, u8), Go }
        error: ();
        child inner: Inner;
        initial Online;
        listen Read = read(socket);
        state Online {
            task Raed = read(&mut 0);
            task Pair = read(&mut 0);
            task Read = read(&mut 0).await;
            task Read = { raise!(Go); read(&mut 0) };
            listen Read = read(socket);
            listen Read = async { inner.get().is_some().into() };
            listen Read = read(&mut 0) if ready()?;
            listen Read = read(&mut 0) if let Some(_) = inner.get();
            on Read(_) | Pair(..) | Go => Over;
        }
        final state Over { task Go = async {}; }
    }

    machine Guarded {
        events { Go }
        initial Only;
        state Only { task Go = async {} if true; on Go => Only; }
    }

    machine Deaf { initial Only; state Only { task async {}; after 1s => Only; } }
}

fn main() {
    let _ = Words::new().unwrap().runner(fsm_core::run::Tokio);
}
