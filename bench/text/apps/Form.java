import java.awt.*;
import java.util.Arrays;
import java.util.function.Function;
import javax.swing.*;

/** Shows the strings of $STRINGS in Swing, with the look and feel that the first argument names. */
public class Form {
  public static void main(String[] args) throws Exception {
    String[][] lines = System.getenv("STRINGS").lines().map(line -> line.split("\t")).toArray(String[][]::new);
    UIManager.setLookAndFeel(args[0]);
    if (System.getenv("THEME").equals("dark")) {
      for (String name : "Panel Label CheckBox TextField Table".split(" ")) {
        UIManager.put(name + ".background", new Color(0x303030));
        UIManager.put(name + ".foreground", new Color(0xe8e8e8));
      }
    }
    SwingUtilities.invokeLater(() -> showForm(lines));
  }

  static void showForm(String[][] lines) {
    JFrame frame = new JFrame("Form");
    frame.setJMenuBar(new JMenuBar());
    for (String text : lines[0]) frame.getJMenuBar().add(new JMenu(text)).setMnemonic(text.charAt(0));
    Box column = Box.createVerticalBox();
    for (String text : lines[1]) column.add(createRow(new String[] {text}, JLabel::new));
    column.add(createRow(lines[2], text -> new JButton(text, UIManager.getIcon("FileView.floppyDriveIcon"))));
    column.add(createRow(lines[3], JCheckBox::new));
    column.add(createRow(lines[4], text -> new JTextField(text, 16)));
    JTable table = new JTable(Arrays.copyOfRange(lines, 6, lines.length), lines[5]);
    table.setRowSelectionInterval(1, 1);
    table.setPreferredScrollableViewportSize(new Dimension(700, 130));
    column.add(new JScrollPane(table));
    frame.add(column);
    frame.pack();
    frame.setVisible(true);
  }

  static JPanel createRow(String[] texts, Function<String, JComponent> createWidget) {
    JPanel row = new JPanel(new FlowLayout(FlowLayout.LEFT));
    for (String text : texts) row.add(createWidget.apply(text));
    return row;
  }
}
