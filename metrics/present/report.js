for (const chart of document.querySelectorAll("figure > .chart")) {
  const { data, layout } = JSON.parse(chart.dataset.figure);
  Plotly.newPlot(chart, data, layout, { responsive: true, displaylogo: false, showSendToCloud: false });
  for (const button of chart.parentElement.querySelectorAll(".save button")) {
    button.onclick = () => Plotly.downloadImage(chart, { format: button.value, filename: "chart", scale: 2 });
  }
}
