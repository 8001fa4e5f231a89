//! A client on tokio that redials with back-off, against a server that keeps hanging up.

use fsm_core::run::Tokio;
use fsm_core::state_machine;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::mpsc::{Sender, channel};
use tokio::time::sleep;

const GREETING: &[u8] = b"hello";

pub struct Network {
    /// `None` if there is no route to it.
    server: Option<SocketAddr>,
    latency: Duration,
}

impl Network {
    async fn dial(&self) -> io::Result<TcpStream> {
        sleep(self.latency).await;
        TcpStream::connect(self.server.ok_or(io::ErrorKind::HostUnreachable)?).await
    }
}

state_machine! {
    /// A client that redials with back-off, until it has received enough.
    #[derive(Debug)]
    pub machine Client {
        context net: &Network;
        let wanted: usize;
        pub let received: usize = 0;

        events { Dialed(io::Result<TcpStream>), Read(io::Result<usize>), Quit }
        #[derive(Debug, PartialEq)]
        outputs { Dialing, Failed, Connected, Disconnected }

        initial Dialing;
        on Quit => Closed;
        state Dialing {
            let attempt: u32 = 0;
            enter { emit!(Dialing); }
            task Dialed = net.dial();
            on Dialed(Ok(socket)) => Online { socket };
            on Dialed(Err(_)) => Waiting { attempt };
            after 5s => Waiting { attempt };
        }
        state Waiting {
            let attempt: u32;
            enter { emit!(Failed); }
            always if *attempt == 5 => Closed;
            after Duration::from_millis(100 << *attempt) => Dialing { attempt: attempt + 1 };
        }
        state Online {
            let socket: TcpStream;
            let buffer: [u8; 64] = [0; 64];
            enter { emit!(Connected); }
            exit { emit!(Disconnected); }
            listen Read = socket.read(buffer);
            on Read(Ok(count @ 1..)) do { *received += count; restart!(silence); }
            on Read(_) => Dialing;
            after silence = 30s => Dialing;
            always if received >= wanted => Closed;
        }
        final state Closed;
    }
}

/// Greets each client and hangs up.
async fn serve(listener: TcpListener) -> io::Result<()> {
    loop {
        listener.accept().await?.0.write_all(GREETING).await?;
    }
}

/// Runs the client until it has received enough or `quit` is ready, and reports what it does.
async fn receive(
    wanted: usize,
    net: &Network,
    quit: impl Future<Output = ()>,
    reports: Sender<ClientOutput>,
) -> usize {
    let mut out = Vec::new();
    let mut client = Client::new(wanted, net, &mut out);
    let (mut runner, mut quit) = (pin!(client.runner(Tokio)), pin!(quit));
    loop {
        for output in out.drain(..) {
            // A dial goes on while the channel is full. Nobody has to read the reports.
            runner.as_mut().meanwhile(reports.send(output)).await.ok();
        }
        if runner.machine().is_finished() {
            return runner.machine().received;
        }
        if let Some(()) = runner.as_mut().step_or(&mut quit, net, &mut out).await {
            assert!(runner.as_mut().handle(ClientEvent::Quit, net, &mut out).is_handled());
        }
    }
}

async fn two_greetings(mut show: impl FnMut(ClientOutput)) -> io::Result<usize> {
    let port = TcpSocket::new_v4()?;
    port.bind(([127, 0, 0, 1], 0).into())?;
    let net = Network { server: Some(port.local_addr()?), latency: Duration::ZERO };
    let (sender, mut reports) = channel(1);
    let patience = sleep(Duration::from_secs(60));
    let client =
        tokio::spawn(async move { receive(2 * GREETING.len(), &net, patience, sender).await });

    // The server starts to listen only once it has refused a dial.
    let mut port = Some(port);
    while let Some(output) = reports.recv().await {
        if let Some(port) = port.take_if(|_| output == ClientOutput::Failed) {
            tokio::spawn(serve(port.listen(8)?));
        }
        show(output);
    }
    Ok(client.await?)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> io::Result<()> {
    let received = two_greetings(|output| println!("{output:?}")).await?;
    println!("received {received} bytes");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{ClientOutput::*, *};
    use fsm_core::sink;

    #[tokio::test]
    async fn it_backs_off_and_redials() {
        let mut outputs = Vec::new();
        let received = two_greetings(|output| outputs.push(output)).await.unwrap();
        let visit = || [Dialing, Connected, Disconnected];
        let expected = Vec::from_iter([Dialing, Failed].into_iter().chain(visit()).chain(visit()));
        assert_eq!((received, outputs), (10, expected));
    }

    #[tokio::test(start_paused = true)]
    async fn it_quits_in_the_middle_of_a_dial() {
        let net = &Network { server: None, latency: Duration::from_secs(3) };
        let ((sender, mut reports), start) = (channel(8), tokio::time::Instant::now());
        assert_eq!(receive(1, net, sleep(Duration::from_secs(1)), sender).await, 0);
        assert_eq!((reports.recv().await, reports.recv().await), (Some(Dialing), None));
        assert_eq!(start.elapsed(), Duration::from_secs(1));
    }

    /// The milliseconds between one output and the next.
    async fn gaps(latency: Duration) -> Vec<u128> {
        let (net, mut times) = (&Network { server: None, latency }, Vec::new());
        let out = &mut sink(|_: ClientOutput| times.push(tokio::time::Instant::now()));
        Client::new(1, net, out).run(Tokio, net, out).await;
        times.windows(2).map(|pair| (pair[1] - pair[0]).as_millis()).collect()
    }

    #[tokio::test(start_paused = true)]
    async fn a_slow_dial_shortens_no_pause_and_one_that_hangs_is_cut_off() {
        let expected = |dial| [dial, 100, dial, 200, dial, 400, dial, 800, dial, 1600, dial];
        assert_eq!(gaps(Duration::from_secs(3)).await, expected(3000));
        assert_eq!(gaps(Duration::from_secs(3600)).await, expected(5000));
    }
}
