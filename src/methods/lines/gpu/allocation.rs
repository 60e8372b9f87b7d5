//! Which card a job may use. Vulkan lists every card of a node, whatever the scheduler has granted,
//! so each vendor's setting for that is applied here.

use wgpu::DeviceType;

const NVIDIA: u32 = 0x10de;
const AMD: u32 = 0x1002;

/// For each vendor, the variable that lists the cards which a job may use.
const SETTINGS: [(u32, &str); 2] =
    [(NVIDIA, "CUDA_VISIBLE_DEVICES"), (AMD, "ROCR_VISIBLE_DEVICES")];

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
    /// The values of the [`SETTINGS`].
    visible: [Option<String>; 2],
    /// Whether their numbers are known to follow the PCI bus, as Slurm's do.
    is_in_bus_order: bool,
    /// Whether a scheduler may have granted this job only some of the cards.
    is_shared: bool,
}

/// The first card of a list, which is the one that is used.
fn first_of(visible: &str) -> &str {
    visible.split(',').next().unwrap_or_default().trim()
}

impl Allocation {
    pub fn of_this_process() -> Self {
        let setting = |name| std::env::var(name).ok();
        let in_slurm = setting("SLURM_JOB_ID").is_some();
        Self {
            visible: SETTINGS.map(|(_, name)| setting(name)),
            is_in_bus_order: in_slurm
                || setting("CUDA_DEVICE_ORDER").as_deref() == Some("PCI_BUS_ID"),
            is_shared: in_slurm,
        }
    }

    /// Each setting that is present, with its vendor and its name.
    fn settings(&self) -> impl Iterator<Item = (u32, &str, &str)> {
        let all = SETTINGS.into_iter().zip(&self.visible);
        all.filter_map(|((vendor, name), visible)| Some((vendor, name, visible.as_deref()?)))
    }

    /// Chooses among equally good cards, of which there is at least one, or says why it cannot.
    pub fn choose<'a>(&self, cards: &[&'a ListedAdapter]) -> Result<&'a ListedAdapter, String> {
        // The Vulkan loader lists a card once for each driver file that names it.
        let mut distinct = cards.to_vec();
        distinct.sort_by_key(|card| &card.bus);
        distinct.dedup_by(|card, before| card.bus == before.bus && !card.bus.is_empty());

        for (vendor, name, visible) in self.settings() {
            let (first, shown) = (first_of(visible), visible.escape_debug());
            let own = Vec::from_iter(distinct.iter().copied().filter(|card| card.vendor == vendor));
            if !own.is_empty() {
                return self
                    .named(&own, first)
                    .ok_or_else(|| format!("no card can be matched with {name}={shown}"));
            }
            let names_card = first.parse::<usize>().is_ok()
                || first.starts_with("GPU-")
                || first.starts_with("MIG-");
            if names_card && cards[0].kind == DeviceType::Cpu {
                return Err(format!(
                    "{name}={shown} grants a card that has no Vulkan driver. Install the driver, or to run in software all the same"
                ));
            }
        }
        let is_open = distinct.len() == 1 || !self.is_shared && self.settings().next().is_none();
        if is_open { Ok(cards[0]) } else { Err("nothing says which card is this job's".into()) }
    }

    /// The card with this number or UUID, among those of one vendor in the order of the bus.
    fn named<'a>(&self, cards: &[&'a ListedAdapter], name: &str) -> Option<&'a ListedAdapter> {
        let found = match (name.parse::<usize>(), cards) {
            // A control group may hide the other cards, and then the number is of no use.
            (Ok(_), [only]) => Some(only),
            (Ok(number), _) => cards.get(number).filter(|_| {
                // CUDA puts faster cards first, and alike ones in the order of the bus.
                let are_alike = cards.iter().all(|card| card.name == cards[0].name);
                cards.iter().all(|card| !card.bus.is_empty()) && (are_alike || self.is_in_bus_order)
            }),
            (Err(_), _) if !name.starts_with("GPU-") => None,
            (Err(_), [only]) if only.uuid.is_none() => Some(only),
            (Err(_), _) => cards.iter().find(|card| {
                card.uuid
                    .as_ref()
                    .is_some_and(|id| id.to_lowercase().starts_with(&name.to_lowercase()))
            }),
        };
        found.copied()
    }
}

/// The UUID that NVIDIA's or AMD's Linux driver gives the card at this place on the bus.
pub(super) fn uuid_at(bus: &str) -> Option<String> {
    let read = |path: String| std::fs::read_to_string(path).ok();
    match read(format!("/proc/driver/nvidia/gpus/{bus}/information")) {
        Some(text) => {
            text.split_whitespace().find(|word| word.starts_with("GPU-")).map(String::from)
        }
        None => read(format!("/sys/bus/pci/devices/{bus}/unique_id"))
            .map(|id| format!("GPU-{}", id.trim())),
    }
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
            visible: [visible.map(String::from), visible.map(String::from)],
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
    fn the_cards_of_amd_are_granted_in_the_same_way() {
        let cards = [card(0, "MI250", "0000:c1:00.0"), card(1, "MI250", "0000:3b:00.0")];
        let cards = cards.map(|card| ListedAdapter { vendor: AMD, ..card });
        for (visible, number) in
            [("0", Some(1)), ("1", Some(0)), ("GPU-1ABC", Some(1)), ("2", None)]
        {
            assert_eq!(choose(&cards, Some(visible), true), number, "{visible}");
        }
    }

    #[test]
    fn a_card_that_is_listed_twice_counts_once_and_domains_tell_cards_apart() {
        let buses = ["0001:00:00.0", "0002:00:00.0", "0001:00:00.0", "0002:00:00.0"];
        let cards = Vec::from_iter((0..).zip(buses).map(|(number, bus)| card(number, "A100", bus)));
        let chosen = ["0", "1", "2"].map(|visible| choose(&cards, Some(visible), true));
        assert_eq!(chosen, [Some(0), Some(1), None]);
    }

    #[test]
    fn software_does_not_stand_in_for_a_granted_card() {
        let software =
            [ListedAdapter { kind: DeviceType::Cpu, vendor: 0, ..card(0, "llvmpipe", "") }];
        for (visible, number) in
            [(Some("0"), None), (Some("GPU-1"), None), (Some(""), Some(0)), (None, Some(0))]
        {
            assert_eq!(choose(&software, visible, true), number, "{visible:?}");
        }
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
