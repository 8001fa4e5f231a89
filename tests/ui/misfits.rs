//! What only rustc can tell of a child: one error for each mistake, on the user's token.

use fsm_core::state_machine;

pub struct Radio;
pub struct Board;
pub struct Failure;

state_machine! {
    machine Plain { let _size: u8; events { Go } initial On; state On { on Go => Off; } final state Off; }
    async machine Slow { initial Off; final state Off; }
    machine Risky { error: Failure; initial Off; final state Off; }
    machine Loud { outputs { Beep(u8), Boop } initial Off; final state Off { enter { emit!(Boop); emit!(Beep(1)); } } }
    machine Needy { context radio: &mut Radio; initial Off; final state Off; }
}

state_machine! {
    machine NotAsync { initial On; state On { child slow: Slow; } }
    machine NoError { initial On; state On { child risky: Risky; } }
    machine OtherError { error: u8; initial On; state On { child risky: Risky; } }
    machine NoEmits { initial On; state On { child loud: Loud; } }
    machine NoOutputs { initial On; state On { child plain: Plain(1) emits { _ => {} } } }
    machine MissingArm { initial On; state On { child loud: Loud emits { Boop => {} } } }
    machine WrongArm { initial On; state On { child loud: Loud emits { Bop => {}, _ => {} } } }
    machine NoContext { initial On; state On { child needy: Needy; } }
    machine SharedContext { context radio: &Radio; initial On; state On { child needy: Needy; } }
    machine OtherContext { context board: &mut Board; initial On; state On { child needy: Needy; } }
    machine NoArguments { initial On; state On { child plain: Plain; } }
    machine WrongArgument { initial On; state On { child plain: Plain("one"); } }
    machine WrongEvent { initial On; state On { child plain: Plain(1); update { send!(plain, 5u8); } } }
    machine OtherEvents { events { Go } initial On; state On { child plain: Plain(1); forward Go to plain; } }
    machine NotFinal { initial On; state On { child plain: Plain(1); on plain.done(On) => On; } }
    machine NoSuchState { initial On; state On { child plain: Plain(1); on plain.done(Of) => On; } }
    machine BadKey { initial On; state On { child all[id: f32; 2]: Plain; } }
    machine NoMachine { initial On; state On { child radio: Radio; } }
    #[fsm(serde)]
    machine Saving { initial On; state On { child plain: Plain(1); } }
    machine WrongOutput { outputs { Beep } initial On; state On { update { emit!(1 + 1); } } }
}

fn main() {}
