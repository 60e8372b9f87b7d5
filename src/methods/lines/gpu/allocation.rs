//! Which card a job may use. Vulkan lists every card of a node, whatever the scheduler has granted,
//! so `CUDA_VISIBLE_DEVICES` is applied here.

use wgpu::DeviceType;

const NVIDIA: u32 = 0x10de;

/// What is known of an adapter before it is opened.
pub(super) struct ListedAdapter {
    pub number: usize,
    pub name: String,
    pub kind: DeviceType,
    pub vendor: u32,
    /// Its address on the PCI bus, or empty.
    pub bus: String,
    pub uuid: Option<String>,
}

#[derive(Default)]
pub(super) struct Allocation {
    /// `CUDA_VISIBLE_DEVICES`.
    visible: Option<String>,
    /// Whether its numbers are known to follow the PCI bus, as Slurm's do.
    is_in_bus_order: bool,
    /// Whether a scheduler may have granted this job only some of the cards.
    is_shared: bool,
}

impl Allocation {
    pub fn of_this_process() -> Self {
        let setting = |name| std::env::var(name).ok();
        let in_slurm = setting("SLURM_JOB_ID").is_some();
        Self {
            visible: setting("CUDA_VISIBLE_DEVICES"),
            is_in_bus_order: in_slurm
                || setting("CUDA_DEVICE_ORDER").as_deref() == Some("PCI_BUS_ID"),
            is_shared: in_slurm || setting("ROCR_VISIBLE_DEVICES").is_some(),
        }
    }

    /// Chooses among equally good cards, of which there is at least one, or says why it cannot.
    pub fn choose<'a>(&self, cards: &[&'a ListedAdapter]) -> Result<&'a ListedAdapter, String> {
        let mut nvidia: Vec<_> =
            cards.iter().copied().filter(|card| card.vendor == NVIDIA).collect();
        let Some(visible) = self.visible.as_deref().filter(|_| !nvidia.is_empty()) else {
            let is_open = cards.len() == 1 || !self.is_shared && self.visible.is_none();
            return if is_open {
                Ok(cards[0])
            } else {
                Err("nothing says which card is this job's".into())
            };
        };
        let first = visible.split(',').next().unwrap_or_default().trim();
        nvidia.sort_by_key(|card| &card.bus);
        let found = match first.parse::<usize>() {
            // A control group may hide the other cards, and then the number is of no use.
            Ok(_) if nvidia.len() == 1 => nvidia.first(),
            Ok(number) => nvidia.get(number).filter(|_| {
                // CUDA puts faster cards first, and alike ones in the order of the bus.
                let are_alike = nvidia.iter().all(|card| card.name == nvidia[0].name);
                nvidia.iter().all(|card| !card.bus.is_empty())
                    && (are_alike || self.is_in_bus_order)
            }),
            Err(_) if !first.starts_with("GPU-") => None,
            Err(_) => match &nvidia[..] {
                [only] if only.uuid.is_none() => Some(only),
                all => all
                    .iter()
                    .find(|card| card.uuid.as_ref().is_some_and(|id| id.starts_with(first))),
            },
        };
        found.copied().ok_or_else(|| {
            format!("no card can be matched with CUDA_VISIBLE_DEVICES={}", visible.escape_debug())
        })
    }
}

/// The UUID that NVIDIA's Linux driver gives the card at this place on the bus.
pub(super) fn uuid_at(bus: &str) -> Option<String> {
    let text =
        std::fs::read_to_string(format!("/proc/driver/nvidia/gpus/{bus}/information")).ok()?;
    text.split_whitespace().find(|word| word.starts_with("GPU-")).map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn card(number: usize, name: &str, bus: &str) -> ListedAdapter {
        let (name, bus, uuid) = (name.into(), bus.into(), Some(format!("GPU-{number}abc")));
        ListedAdapter { number, name, kind: DeviceType::DiscreteGpu, vendor: NVIDIA, bus, uuid }
    }

    fn choose(cards: &[ListedAdapter], visible: Option<&str>, in_slurm: bool) -> Option<usize> {
        let allocation = Allocation {
            visible: visible.map(String::from),
            is_in_bus_order: in_slurm,
            is_shared: in_slurm,
        };
        allocation.choose(&cards.iter().collect::<Vec<_>>()).ok().map(|card| card.number)
    }

    #[test]
    fn each_task_gets_its_own_card() {
        let cards = [card(0, "H100", "0000:c1:00.0"), card(1, "H100", "0000:3b:00.0")];
        for (visible, number) in [("0", 1), ("1", 0), ("1,0", 0), ("GPU-1a", 1), ("GPU-0abc", 0)] {
            assert_eq!(choose(&cards, Some(visible), true), Some(number), "{visible}");
        }
        assert_eq!(choose(&cards[..1], Some("3"), true), Some(0));
        assert_eq!(choose(&cards, None, false), Some(0));
    }

    #[test]
    fn among_several_cards_it_never_guesses() {
        let cards = [card(0, "H100", "0000:c1:00.0"), card(1, "A100", "0000:3b:00.0")];
        for visible in [None, Some(""), Some("NoDevFiles"), Some("2"), Some("MIG-1"), Some("GPU-9")]
        {
            assert_eq!(choose(&cards, visible, true), None, "{visible:?}");
        }
        assert_eq!(choose(&cards, Some("0"), false), None, "unlike cards in an unknown order");
        assert_eq!(choose(&[card(0, "H100", ""), card(1, "H100", "")], Some("0"), true), None);
    }
}
