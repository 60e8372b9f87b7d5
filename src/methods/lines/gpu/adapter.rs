//! Choosing a graphics adapter.

use wgpu::{Adapter, AdapterInfo, DeviceType};

use super::allocation::{Allocation, ListedAdapter, uuid_at};
use crate::Error;
use crate::text::words::quoted;
use crate::text::{Remedy, message};

pub(super) fn describe(info: &AdapterInfo) -> String {
    format!("{} ({})", info.name, info.backend)
}

/// The adapter with this number or this part of a name, or else the best that this job may use.
pub(super) fn choose(wanted: Option<&str>) -> Result<Adapter, Error> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    let listed = adapters.iter().enumerate().map(|(number, adapter)| {
        let info = adapter.get_info();
        let bus = address_from_vulkan(adapter).unwrap_or_else(|| info.device_pci_bus_id.clone());
        let (name, uuid) = (describe(&info), uuid_at(&bus));
        ListedAdapter { number, name, kind: info.device_type, vendor: info.vendor, bus, uuid }
    });
    let number = pick(&listed.collect::<Vec<_>>(), wanted, &Allocation::of_this_process())?;
    Ok(adapters.swap_remove(number))
}

/// A card's address on the PCI bus. wgpu drops one whose bus and device are 0, but in a virtual
/// machine all the cards may have those, and differ in their domain alone.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn address_from_vulkan(adapter: &Adapter) -> Option<String> {
    use ash::vk;
    let mut bus = vk::PhysicalDevicePCIBusInfoPropertiesEXT::default();
    // SAFETY: the handles are only read, and the guard keeps them alive. The query is part of
    // Vulkan 1.1, and is made only if the instance has that version and the card has the extension.
    unsafe {
        let card = adapter.as_hal::<wgpu::hal::api::Vulkan>()?;
        let instance = card.shared_instance();
        let has_bus =
            card.physical_device_capabilities().supports_extension(ash::ext::pci_bus_info::NAME);
        if !has_bus || instance.instance_api_version() < vk::API_VERSION_1_1 {
            return None;
        }
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut bus);
        instance
            .raw_instance()
            .get_physical_device_properties2(card.raw_physical_device(), &mut properties);
    }
    let address @ [domain, bus, device, function] =
        [bus.pci_domain, bus.pci_bus, bus.pci_device, bus.pci_function];
    (address != [0; 4]).then(|| format!("{domain:04x}:{bus:02x}:{device:02x}.{function}"))
}

#[cfg(not(target_os = "linux"))]
fn address_from_vulkan(_: &Adapter) -> Option<String> {
    None
}

fn pick(
    adapters: &[ListedAdapter],
    wanted: Option<&str>,
    allocation: &Allocation,
) -> Result<usize, Error> {
    if adapters.is_empty() {
        return Err(Error::failure(message!(
            "no GPU adapter was found: install the card's Vulkan, Metal or DirectX 12 driver, or use ",
            Remedy::Cpu
        )));
    }
    let rank = |adapter: &ListedAdapter| match adapter.kind {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    };
    let is_wanted = |adapter: &&ListedAdapter| {
        wanted.is_none_or(|wanted| match wanted.parse::<usize>() {
            Ok(number) if number < adapters.len() => number == adapter.number,
            Ok(..100) => false,
            _ => adapter.name.to_lowercase().contains(&wanted.to_lowercase()),
        })
    };
    let best = adapters.iter().filter(is_wanted).map(rank).min();
    let cards: Vec<_> =
        adapters.iter().filter(is_wanted).filter(|&a| Some(rank(a)) == best).collect();
    let chosen = match (&cards[..], wanted) {
        ([], _) => Err(format!("no adapter matches {}", quoted(wanted.unwrap_or_default()))),
        (&[only], Some(_)) => Ok(only),
        _ => allocation.choose(&cards),
    };
    chosen.map(|card| card.number).map_err(|cause| {
        let list = adapters.iter().map(|a| format!("\n  {}: {} {}", a.number, a.name, a.bus));
        Error::input(message!(
            "{cause}: give ",
            Remedy::Adapter,
            " the number or part of the name of one of these:",
            list.collect::<String>()
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn software_comes_last_and_a_flag_chooses() {
        let adapters = [
            (0, "llvmpipe", DeviceType::Cpu),
            (1, "Intel UHD", DeviceType::IntegratedGpu),
            (2, "GeForce RTX 4090", DeviceType::DiscreteGpu),
        ];
        let adapters = adapters.map(|(number, name, kind)| ListedAdapter {
            number,
            name: name.into(),
            kind,
            vendor: 0,
            bus: String::new(),
            uuid: None,
        });
        let pick = |adapters, wanted| pick(adapters, wanted, &Allocation::default());
        assert_eq!(pick(&adapters, None), Ok(2));
        assert_eq!(pick(&adapters[..2], None), Ok(1));
        assert_eq!(pick(&adapters[..1], None), Ok(0));
        for (wanted, index) in [("0", 0), ("intel", 1), ("4090", 2)] {
            assert_eq!(pick(&adapters, Some(wanted)), Ok(index));
        }
        assert!(
            matches!(pick(&adapters, Some("9")), Err(Error::Input(m)) if m.worded(<_>::default()).contains("1: Intel"))
        );
        assert!(matches!(pick(&[], None), Err(Error::Failure(_))));
    }
}
