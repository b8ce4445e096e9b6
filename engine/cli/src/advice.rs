//! A verdict and its recipes as text, for `explore`, `replay` and `live`.

use crate::failure::Outcome;
use crate::output::{self, wrapped};
use numalab_advisor::advice::{Action, Verdict};
use numalab_tuning::{Launcher, Recipe};

/// The verdict, each action's recipes for one launcher, and the line that would confirm it.
pub fn print(verdict: &Verdict, launcher: Launcher) -> Outcome<()> {
    print_actions(verdict, launcher)?;
    confirmation(verdict).iter().try_for_each(|line| output::line(&format!("\n{line}")))
}

pub fn confirmation(verdict: &Verdict) -> Option<String> {
    verdict.confirm.as_ref().map(|line| format!("To confirm: {line}"))
}

pub fn print_actions(verdict: &Verdict, launcher: Launcher) -> Outcome<()> {
    // The verdict's text says all of a fix in the code, which has no recipes.
    let settings = Vec::from_iter(verdict.actions.iter().filter(|action| !action.recipes.is_empty()));
    let opening = match settings.len() {
        count if count < verdict.actions.len() => verdict.text.clone(),
        0 | 1 => verdict.text.clone(),
        count => format!("{count} changes are advised, each for a different program. {}", verdict.remarks),
    };
    output::line(&format!("\n{}", opening.trim_end()))?;
    if settings.is_empty() {
        return verdict.commands.iter().try_for_each(|command| output::line(&format!("    {command}")));
    }
    settings.iter().try_for_each(|action| {
        if settings.len() > 1 {
            output::line(&format!("\n{} {}", action.title, action.text))?;
        }
        output::line(&recipes(&for_launcher(action, launcher)).join("\n"))
    })
}

/// Moving a running process works whatever started it. A launcher without a setting for the change gets the shell's.
fn for_launcher(action: &Action, launcher: Launcher) -> Vec<Recipe> {
    let has_own = action.recipes.iter().any(|recipe| recipe.lasting && recipe.launcher == launcher);
    let lasting = if has_own { launcher } else { Launcher::Shell };
    action.recipes.iter().filter(|recipe| !recipe.lasting || recipe.launcher == lasting).cloned().collect()
}

/// Only the first recipe's lines stand bare, so that copying a block never takes an undo or a restart along.
/// Commands are not wrapped.
pub fn recipes(recipes: &[Recipe]) -> Vec<String> {
    let labelled = |label: &str, commands: &[String]| {
        Vec::from_iter(commands.iter().map(|line| format!("  {label:<7}{line}")))
    };
    let lines = |(index, recipe): (usize, &Recipe)| {
        let commands = recipe.commands();
        let apply = match index {
            0 => commands.iter().map(|line| format!("    {line}")).collect(),
            _ => labelled("Apply:", &commands),
        };
        let way = if recipe.lasting { format!(" ({})", recipe.launcher.name()) } else { String::new() };
        let head = vec![String::new(), wrapped(&format!("{}{way}: {}", recipe.title(), recipe.note), 2)];
        [head, apply, labelled("Check:", &recipe.check), labelled("Undo:", &recipe.undo)].concat()
    };
    recipes.iter().enumerate().flat_map(lines).collect()
}
