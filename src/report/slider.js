// Each group shows its latest frame that has begun. Until the slider moves, that is the last.
document.getElementById("slider").addEventListener("input", event => {
    for (const group of document.querySelectorAll(".frames")) {
        const frames = [...group.children];
        const shown = frames.filter(frame => event.target.valueAsNumber >= frame.dataset.from).pop();
        for (const frame of frames)
            frame.style.display = frame === shown ? "inline" : "none";
    }
});
