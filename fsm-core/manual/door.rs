state_machine! {
    /// A door that locks with a code.
    ///
    #[doc = include_str!("door.svg")]
    pub machine Door {
        #[derive(Debug)]
        events { Open, Close, Lock(u16), Unlock(u16) }

        initial Closed;
        state Closed {
            on Open => Opened;
            on Lock(code) => Locked { code };
        }
        state Opened {
            enter { println!("  light on"); }
            exit { println!("  light off"); }
            on Close => Closed;
        }
        state Locked {
            let code: u16;
            on Unlock(tried) if tried == *code => Closed;
        }
    }
}
