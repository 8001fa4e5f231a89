//! The exchange of packets for one message, in each direction.

use fsm_core::state_machine;
use rumqttc::mqttbytes::QoS;
use rumqttc::mqttbytes::v4::{Packet, PubComp, PubRec, PubRel, Publish};

state_machine! {
    /// One message of ours with QoS 1 or 2, until the broker has it.
    #[fsm(check)]
    #[derive(Clone, PartialEq, Eq)]
    pub machine Flight {
        pub let message: Publish;
        events { PubAck, PubRec, PubComp, Receiving, Resumed, Forgotten, Abandon }
        outputs { Send(Packet), Overdue }

        on Abandon => Unconfirmed;

        initial Published { is_repeat: false };
        state Published {
            let is_repeat: bool;
            enter { emit!(Send(Packet::Publish(Publish { dup: *is_repeat, ..message.clone() }))); }
            on PubAck if message.qos == QoS::AtLeastOnce => Delivered;
            on PubRec if message.qos == QoS::ExactlyOnce => Released;
            on Resumed | Forgotten => Published { is_repeat: true };
            on Receiving do { restart!(acknowledgement); }
            after acknowledgement = 30s do { emit!(Overdue); }
        }
        /// From here on, publishing it again could deliver it twice.
        state Released {
            enter { emit!(Send(Packet::PubRel(PubRel::new(message.pkid)))); }
            on PubComp => Delivered;
            on PubRec | Resumed => Released;
            on Forgotten => Unconfirmed;
            on Receiving do { restart!(completion); }
            after completion = 30s do { emit!(Overdue); }
        }
        final state Delivered;
        final state Unconfirmed;
    }

    /// One message for us with QoS 2. While this runs, a copy of it is known to be one.
    #[fsm(check)]
    #[derive(Clone, PartialEq, Eq)]
    pub machine Receipt {
        let id: u16;
        events { Repeated, PubRel }
        outputs: Packet;

        initial Recorded;
        state Recorded {
            enter { emit!(Packet::PubRec(PubRec::new(*id))); }
            on Repeated => Recorded;
            on PubRel => Complete;
        }
        final state Complete { enter { emit!(Packet::PubComp(PubComp::new(*id))); } }
    }
}
